//! The lines of a file that speak to the runner.

pub struct Directive {
    pub line: usize,
    /// With its colon.
    pub keyword: &'static str,
    pub text: String,
}

impl Directive {
    /// Those that end in a backslash go on in the next.
    pub fn all(file: &str) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for (line, text) in (1..).zip(file.lines()) {
            let found = ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:"]
                .iter()
                .find_map(|it| Some((*it, text.split_once(it)?.1)));
            let Some((keyword, text)) = found else { continue };
            match all.last_mut() {
                Some(last) if last.keyword == keyword && last.text.ends_with('\\') => {
                    last.text = format!("{} {}", last.text.trim_end_matches('\\'), text.trim());
                }
                _ => all.push(Self { line, keyword, text: text.trim().into() }),
            }
        }
        all
    }
}
