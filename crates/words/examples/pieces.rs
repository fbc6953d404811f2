//! Turns labelled prompts on stdin into what `classifier/train.py` reads: the labels, then each word's pieces, with tabs
//! between the words.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    for row in io::stdin().lines() {
        if let Some((labels, prompt)) = row?.split_once('\t') {
            let words = gatewalk_words::pieces(&prompt.replace("\\n", "\n"));
            let words: Vec<_> = words.iter().map(|pieces| pieces.join(" ")).collect();
            writeln!(io::stdout(), "{labels}\t{}", words.join("\t"))?;
        }
    }
    Ok(())
}
