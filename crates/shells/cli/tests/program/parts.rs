//! Root signatures and private data.

use super::{TINTED, folder, read, run, succeed};

const SIGNATURES: &str = "#define FITS \"CBV(b0)\"\n#define MISSES \"CBV(b1)\"";

#[test]
fn a_root_signature_is_set_verified_extracted_and_stripped() {
    let folder = folder(&[("a", TINTED), ("roots", SIGNATURES)]);
    for line in [
        "/T ps_5_1 a /Fo plain",
        "/T rootsig_1_1 /E FITS roots /Fo fits",
        "/T rootsig_1_1 /E MISSES roots /Fo misses",
        "/dumpbin plain /verifyrootsignature fits",
        "/dumpbin plain /setrootsignature fits /Fo rooted",
        "/dumpbin /extractrootsignature rooted /Fo first",
        "/dumpbin rooted /extractrootsignature second",
        "/dumpbin rooted /Qstrip_rootsignature /Fo stripped",
    ] {
        assert_eq!(succeed(folder.path(), line), "");
    }
    assert_eq!(
        ["first", "second", "stripped"].map(|it| read(&folder, it)),
        ["fits", "fits", "plain"].map(|it| read(&folder, it))
    );
    let (status, _, errors) = run(folder.path(), "/dumpbin plain /verifyrootsignature misses");
    assert!(status == 1 && errors.contains("'misses' does not fit the shader"), "{errors}");
}

#[test]
fn private_data_comes_back_as_it_went_in() {
    let folder = folder(&[("a", TINTED), ("note", "seven b")]);
    succeed(folder.path(), "/T ps_4_0 a /setprivate note /Fo marked");
    succeed(folder.path(), "/dumpbin marked /getprivate copy /Qstrip_priv /Fo plain");
    assert_eq!(read(&folder, "copy"), b"seven b");
    assert_eq!(run(folder.path(), "/dumpbin plain /getprivate copy").0, 1);
}
