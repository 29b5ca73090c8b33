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

#[test]
fn a_template_aligns_the_views_of_two_shaders() {
    let source = |name| format!("RWBuffer<uint> {name}; [numthreads(1, 1, 1)] void main() {{ {name}[0] = 1; }}");
    let folder = folder(&[("a", &source("first")), ("b", &source("second"))]);
    succeed(folder.path(), "/T cs_5_0 a /mergeUAVs /Fo a.o");
    succeed(folder.path(), "/T cs_5_0 b /mergeUAVs /shtemplate a.o /Fo b.o");
    let listing = succeed(folder.path(), "/T cs_5_0 a /matchUAVs /shtemplate b.o");
    assert!(listing.contains("u1      1  [unused]") && listing.contains("store_uav_typed u0"), "{listing}");
    assert!(run(folder.path(), "/T cs_5_0 b /matchUAVs /shtemplate a.o").2.contains("error X3700"));
}
