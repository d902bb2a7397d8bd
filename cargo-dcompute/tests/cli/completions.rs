use crate::project::{Outcome, Project};

#[test]
fn bash_completes_our_words_and_leaves_the_rest_to_cargo() {
    let project = Project::empty();
    project.write("script", project.tool(&["completions", "bash"]).passes());
    let complete = |words: &[&str]| {
        let script = r#"_cargo() { COMPREPLY=(from-cargo); }
            source ./script
            COMP_WORDS=(cargo "$@") COMP_CWORD=$#
            registered=($(complete -p cargo))
            ${registered[-2]} cargo "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo -n "${COMPREPLY[*]}""#;
        project.command("bash", &["-c", script, "bash"]).args(words).passes()
    };
    assert_eq!(complete(&["dcompute", "do"]), "doctor");
    assert_eq!(complete(&["dcompute", "build", "--wa"]), "--watch");
    assert_eq!(complete(&["dcompute", "new", "--template", "l"]), "library");
    assert_eq!(complete(&["build", "--wa"]), "from-cargo");
}

#[test]
fn fish_and_zsh_hook_into_cargo() {
    let project = Project::empty();
    project.tool(&["completions", "fish"]).passes_with(&["complete -c cargo ", "-l watch"]);
    project.tool(&["completions", "zsh"]).passes_with(&["_cargo-dcompute()", "--watch["]);
}
