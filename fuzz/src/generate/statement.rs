//! Statements.

use super::types::{Type, U8, U32};
use super::{Barriers, Generator};
use crate::program::Node;

impl Generator {
    pub fn statement(&mut self, depth: u32) -> Node {
        let nodes = match self.random.u8(..if depth == 0 { 11 } else { 18 }) {
            11 | 12 => self.branch(depth),
            13 | 14 => self.repetition(depth),
            15 => self.switch(depth),
            16 | 17 => self.borrow(depth),
            0..=2 if self.features.regions => vec![self.region_access().into()],
            3 | 4 if self.callable > 0 => vec![self.call().into()],
            5 => vec![self.jump().into()],
            8 | 9 if self.features.atomics => vec![self.atomic().into()],
            6 if self.features.barriers == Barriers::Anywhere => {
                vec!["dcompute::barrier();".into()]
            }
            7 => vec![self.rearrangement().into()],
            _ => vec![self.assignment().into()],
        };
        Node::Statement(nodes)
    }

    fn block(&mut self, opening: String, depth: u32) -> Vec<Node> {
        let statements =
            Vec::from_iter((0..self.random.usize(1..=2)).map(|_| self.statement(depth - 1)));
        [vec![format!("{opening} {{").into()], statements, vec!["}".into()]].concat()
    }

    fn assignment(&mut self) -> String {
        let place = self.place(|_, random| random.u8(..4) == 0);
        format!("{} = {};", place.text, self.value(&place.ty, 2))
    }

    fn rearrangement(&mut self) -> String {
        let place = self.place(|ty, _| matches!(ty, Type::Array(..)));
        let (Type::Array(element, length), false) = (&place.ty, place.is_packed) else {
            return self.assignment();
        };
        let method = match self.random.u8(..5) {
            0 => "reverse()".into(),
            1 => "swap(0, at)".into(),
            2 => "copy_within(..at, 1)".into(),
            3 => "split_at_mut(at).1.reverse()".into(),
            _ => "split_at_mut(at).0.fill(item)".to_owned(),
        };
        let (at, item) = (self.index(), self.value(element, 0));
        format!("{{ let (at, item) = ({at} % {length}, {item}); {}.{method}; }}", place.text)
    }

    fn region_access(&mut self) -> String {
        let (region, other, index, int) =
            (self.region(), self.region(), self.index(), self.any_int());
        let length =
            if self.one_in(2) { self.random.usize(..32).to_string() } else { self.index() };
        match self.random.u8(..10) {
            0 | 1 => format!(
                "{} = if {} {{ {region} }} else {{ {other} }};",
                self.pick(&["p", "q"]),
                self.condition(0)
            ),
            2 => format!(
                "p = core::hint::black_box([q, cx.private, cx.shared, cx.global])[{index} % 4];"
            ),
            3 => format!("{region}.copy_from({index}, {other}, {}, {length});", self.index()),
            4 => format!("{region}.fill({index}, {length}, {});", self.int(U8, 0)),
            5 | 6 => {
                let (method, float) =
                    (self.pick(&["set", "set_unaligned"]), self.pick(&["f32", "f64"]));
                format!("{region}.{method}({index}, {});", self.stored_float(float))
            }
            _ => {
                let method = if int.1 > 64 || self.one_in(3) { "set_unaligned" } else { "set" };
                format!("{region}.{method}({index}, {});", self.int(int, 1))
            }
        }
    }

    fn call(&mut self) -> String {
        let [borrowed, value] = self.signature.clone();
        let [first, second] = [(); 2].map(|()| format!("f{}", self.random.usize(..self.callable)));
        let callee = match self.random.u8(..6) {
            0 => format!("[{first}, {second}][{} % 2]", self.index()),
            1 => {
                let signature =
                    format!("&dyn Fn(&Context, u32, &mut {borrowed}, {value}) -> {value}");
                let closure = format!(
                    "&|cx: &Context, fuel, a: &mut {borrowed}, b| {second}(cx, fuel / 2, a, b)"
                );
                format!(
                    "core::hint::black_box([&{first} as {signature}, {closure}])[{} % 2]",
                    self.index()
                )
            }
            _ => first,
        };
        let places =
            [&borrowed, &value].map(|ty| self.place_of(ty).filter(|place| !place.is_packed));
        let [Some(argument), Some(result)] = places else { return self.assignment() };
        format!(
            "if fuel > 0 {{ let value = {}; {} = {callee}(cx, fuel - 1, &mut {}, value); }}",
            self.value(&value, 1),
            result.text,
            argument.text
        )
    }

    fn jump(&mut self) -> String {
        let jump = if self.open_loops > 0 && !self.one_in(4) {
            format!(
                "{} 'l{}",
                self.pick(&["break", "continue"]),
                self.random.usize(..self.open_loops)
            )
        } else if self.features.panics && self.one_in(2) {
            let int = self.any_int();
            format!("panic!(\"at {{}}\", {} as i64)", self.int(int, 0))
        } else {
            format!("return {}", self.value(&self.result.clone(), 1))
        };
        // Most threads go on, so that what follows is tested too.
        format!("if {} && {} % 4 == 1 {{ {jump}; }}", self.condition(0), self.index())
    }

    fn branch(&mut self, depth: u32) -> Vec<Node> {
        let opening = format!("if {}", self.condition(2));
        let mut nodes = self.block(opening, depth);
        if self.one_in(2) {
            nodes.extend(self.block("else".into(), depth));
        }
        nodes
    }

    fn repetition(&mut self, depth: u32) -> Vec<Node> {
        let (level, end) = (self.open_loops, format!("({} % 5) as u32", self.index()));
        let range = match self.random.u8(..4) {
            0 => format!("(0..{end}).rev()"),
            1 => format!("1..={end}"),
            2 => format!("(0..{end} * 2).step_by(3)"),
            _ => format!("0..{end}"),
        };
        self.open_loops += 1;
        self.variables.push((format!("i{level}"), Type::Int(U32)));
        let nodes = self.block(format!("'l{level}: for mut i{level} in {range}"), depth);
        self.variables.pop();
        self.open_loops -= 1;
        nodes
    }

    fn switch(&mut self, depth: u32) -> Vec<Node> {
        let place = self.place(|_, _| false);
        let (variants, name) = (place.ty.variants(), format!("m{depth}"));
        let subject =
            if variants.is_empty() { format!("{} % 7", self.index()) } else { place.text };
        let mut nodes = vec![format!("match {{ {subject} }} {{").into()];
        for pattern in ["0", "1 | 5", "2..=3"].iter().filter(|_| variants.is_empty()) {
            nodes.extend(self.block(format!("{pattern} =>"), depth));
        }
        for (path, ty) in variants {
            self.variables.push((name.clone(), ty));
            nodes.extend(self.block(format!("{path}(mut {name}) =>"), depth));
            self.variables.pop();
        }
        nodes.push("_ => {} }".into());
        nodes
    }

    /// Works through a reference to one of two variables, which are out of reach meanwhile.
    fn borrow(&mut self, depth: u32) -> Vec<Node> {
        let (all, condition) = (self.variables.clone(), self.condition(0));
        let ((first, ty), name) = (self.pick(&all), format!("r{depth}"));
        let twin = all.iter().find(|(other, other_ty)| *other != first && *other_ty == ty);
        let second = twin.map_or(format!("spare{depth}"), |(twin, _)| twin.clone());
        let opening = format!(
            "{{ let mut spare{depth} = {first};\n\
             let {name} = if {condition} {{ &mut {first} }} else {{ &mut {second} }};"
        );
        self.variables.retain(|(other, _)| *other != first && *other != second);
        self.variables.push((format!("(*{name})"), ty));
        let nodes = [self.block(opening, depth), vec!["}".into()]].concat();
        self.variables = all;
        nodes
    }
}
