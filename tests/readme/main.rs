//! The README's example, which runs in a folder of its own and so in a process of its own.

include!("example.rs");

#[test]
fn the_readme_shows_an_example_that_runs() {
    assert!(include_str!("../../README.md").contains(include_str!("example.rs")));
    let folder = tempfile::tempdir().unwrap();
    throng_bake::humanoid().write(folder.path().join("hero.throng")).unwrap();
    std::env::set_current_dir(folder.path()).unwrap();
    let outcome = main();
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
    outcome.unwrap();
}
