//! Turns on every feature that any test project needs of the runtime's dependencies.
//!
//! The projects share a target directory, where cargo builds the runtime, and all else that uses
//! bytemuck or libm, once for each set of their features. As a dev-dependency of each project, this
//! crate makes that one set. A project of your own needs nothing like it.
