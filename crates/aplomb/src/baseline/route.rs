//! A way in, as the baseline's file has it: `main #1f3a -> run #9c02`.

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Route {
    pub root: Step,
    /// Of the way's last call, if it has one.
    pub caller: Option<Step>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub function: String,
    /// A digest of its call, which only tells which of several calls is the new one. Empty if it makes none.
    pub hint: String,
}

impl Route {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        [&self.root].into_iter().chain(&self.caller)
    }
}

impl From<Route> for String {
    fn from(route: Route) -> String {
        let text = |Step { function, hint }: &Step| match &**hint {
            "" => function.clone(),
            _ => format!("{function} #{hint}"),
        };
        Vec::from_iter(route.steps().map(text)).join(" -> ")
    }
}

impl From<String> for Route {
    fn from(text: String) -> Route {
        // A function's name may hold an arrow, but not after a hint.
        let step = |text: &str| {
            let (function, hint) = text.split_once(" #").unwrap_or((text, ""));
            Step { function: function.to_owned(), hint: hint.to_owned() }
        };
        let arrow = text.find(" #").and_then(|hint| Some(hint + text[hint..].find(" -> ")?));
        match arrow {
            Some(arrow) => Route { root: step(&text[..arrow]), caller: Some(step(&text[arrow + " -> ".len()..])) },
            None => Route { root: step(&text), caller: None },
        }
    }
}
