//! A listing as HTML, in colour.

const COMMENT: &str = "a0a0a0";
const OPERANDS: &str = "e0e0e0";
const MNEMONIC: &str = "ffff40";

pub fn html(listing: &str) -> String {
    let mut html = String::from("<pre><body bgcolor=\"#000000\">");
    for line in listing.lines() {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        // A number and an offset may stand before the mnemonic.
        let is_mnemonic = |word: &&str| word.starts_with(|first: char| first.is_ascii_lowercase());
        let start: usize = code.split_inclusive(' ').take_while(|word| !is_mnemonic(word)).map(str::len).sum();
        let (margin, statement) = code.split_at(start);
        let (mnemonic, operands) = statement.split_at(statement.find([' ', '(']).unwrap_or(statement.len()));
        for (text, colour) in [(margin, OPERANDS), (mnemonic, MNEMONIC), (operands, OPERANDS), (comment, COMMENT)] {
            if !text.is_empty() {
                html +=
                    &format!("<font color = \"#{colour}\">{}</font>", text.replace('&', "&amp;").replace('<', "&lt;"));
            }
        }
        html.push('\n');
    }
    html + "</pre>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mnemonics_and_comments_have_their_own_colours() {
        let short =
            html("// struct <unnamed>\n   0: mov r0, v0\n").replace("<font color = \"#", "[").replace("</font>", "]");
        let expected = "<pre><body bgcolor=\"#000000\">[a0a0a0\">// struct &lt;unnamed>]\n\
                        [e0e0e0\">   0: ][ffff40\">mov][e0e0e0\"> r0, v0]\n</pre>";
        assert_eq!(short, expected);
    }
}
