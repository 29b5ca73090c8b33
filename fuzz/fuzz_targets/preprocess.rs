//! The preprocessor, on a file that is also every file that it includes.

#![no_main]

use hlslc::{IncludeHandler, IncludeRequest, IncludedFile, Source};

struct Itself<'a>(&'a [u8]);

impl IncludeHandler for Itself<'_> {
    fn open(&mut self, request: &IncludeRequest<'_>) -> std::io::Result<IncludedFile<'_>> {
        Ok(IncludedFile::new(request.name, self.0))
    }
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    hlslc_fuzz::accepted(hlslc::preprocess(Source::new("fuzz", text).includes(&mut Itself(text))));
});
