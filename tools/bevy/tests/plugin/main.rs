//! The plugin in headless apps. The tests that draw need Vulkan and the corpus, and so are ignored by default.

mod assets;
mod drawing;
mod people;
mod support;
