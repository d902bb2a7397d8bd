//! `--message-format json`.

use crate::project::{Outcome, Project, checkout};
use cargo_metadata::Message;
use serde_json::Value;

/// Runs the tool. Every line of its output must be JSON, and only the last may end the build.
fn messages(project: &Project, command: &str) -> Vec<Value> {
    let output = project.tool(&[command, "--message-format=json"]).output().unwrap();
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    let messages: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(with_reason(&messages, "build-finished"), [messages.last().unwrap()]);
    assert_eq!(messages.last().unwrap()["success"], output.status.success());
    messages
}

fn with_reason<'a>(messages: &'a [Value], reason: &str) -> Vec<&'a Value> {
    messages.iter().filter(|message| message["reason"] == reason).collect()
}

/// The keys of an object, and those within the first element of each list.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), shape(it))).collect(),
        Value::Array(items) => items.iter().take(1).map(shape).collect(),
        _ => Value::Null,
    }
}

#[test]
fn results_are_as_the_reference_shows_them() {
    let project = Project::new();
    let printed = messages(&project, "build");
    let page = std::fs::read_to_string(checkout().join("docs/command.md")).unwrap();
    let examples = page.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
    let examples = serde_json::Deserializer::from_str(examples).into_iter::<Value>();
    let examples = Vec::from_iter(examples.map(|example| shape(&example.unwrap())));
    let ours = Vec::from_iter(printed.iter().filter(|message| message["format"] == 1));
    assert_eq!(Vec::from_iter(ours.iter().map(|it| shape(it))), examples);

    let kernel = &ours[0]["kernels"][1];
    assert_eq!([&kernel["name"], &kernel["modules"][0]["target"]], ["saxpy", "nvptx64:sm_75"]);
    assert!(project.read(kernel["modules"][0]["path"].as_str().unwrap()).contains(".entry saxpy"));
    let again = messages(&project, "build");
    assert_eq!(with_reason(&again, "dcompute-host-crate")[0]["changed"], serde_json::json!([]));
}

#[test]
fn our_errors_and_those_of_rustc_read_as_cargos() {
    let project = Project::new();
    let source = project.read("kernels/src/lib.rs") + "static mut SCALE: f32 = 1.0;\n";
    for (command, body, text, word) in [
        ("check", "/* é */ unsafe { SCALE }", "mutable static `kernels::SCALE`", "SCALE"),
        ("build", "missing", "cannot find value `missing`", "missing"),
    ] {
        let source = source.replace("+= a * x;", &format!("+= a * x * {body};"));
        project.write("kernels/src/lib.rs", &source);
        let printed = messages(&project, command);
        let first = with_reason(&printed, "compiler-message")[0].to_string();
        let Message::CompilerMessage(first) = serde_json::from_str(&first).unwrap() else {
            panic!("{first}")
        };
        let span = &first.message.spans[0];
        assert!(first.message.rendered.as_ref().unwrap().contains(text), "{first}");
        assert_eq!((&*span.file_name, span.line_start), ("kernels/src/lib.rs", 9));
        assert_eq!(&source[span.byte_start as usize..span.byte_end as usize], word);
    }
    project.append("Cargo.toml", "[workspace.metadata.dcompute]\ntragets = []\n");
    let error = messages(&project, "build")[0]["error"].to_string();
    assert!(error.contains("unknown key `tragets`"), "{error}");
    project.tool(&["build", "--message-format=xml"]).fails_with(&["human, json"]);
}
