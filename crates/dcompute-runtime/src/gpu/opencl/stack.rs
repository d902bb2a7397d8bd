//! A driver for the CPU may keep the locals of a whole block on one thread's stack. PoCL does, and
//! neither checks nor reports their size, so the process would crash.

/// The stack of a thread that asks for no size, less an eighth for the driver's own use.
#[cfg(unix)]
pub fn room() -> Option<usize> {
    let (mut defaults, mut size) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are used only between being made and being destroyed.
    unsafe {
        (libc::pthread_attr_init(defaults.as_mut_ptr()) == 0).then_some(())?;
        libc::pthread_attr_getstacksize(defaults.as_ptr(), &mut size);
        libc::pthread_attr_destroy(defaults.as_mut_ptr());
    }
    Some(size - size / 8)
}

#[cfg(not(unix))]
pub fn room() -> Option<usize> {
    None
}
