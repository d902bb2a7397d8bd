//! Stand-ins for LLVM's functions, so that the program links with no LLVM present.
//!
//! inkwell calls `LLVMContextCreate` and the rest as ordinary external functions. [`forward`]
//! defines each as one jump through a table of addresses, which `bind` fills from the loaded
//! library. A jump leaves the arguments as they are, so no signature is written a second time.

/// The body of a function that jumps to the address at `$offset` in the static `$table`.
#[cfg(target_arch = "x86_64")]
macro_rules! jump_through {
    ($table:ident, $offset:expr) => {
        std::arch::naked_asm!("jmp qword ptr [rip + {} + {}]", sym $table, const $offset)
    };
}

/// The calling convention reserves `x16` for such jumps.
#[cfg(target_arch = "aarch64")]
macro_rules! jump_through {
    ($table:ident, $offset:expr) => {
        std::arch::naked_asm!(
            cfg_select! {
                target_vendor = "apple" => { "adrp x16, {0}@PAGE\n add x16, x16, {0}@PAGEOFF" }
                _ => { "adrp x16, {0}\n add x16, x16, :lo12:{0}" }
            },
            "ldr x16, [x16, #{1}]",
            "br x16",
            sym $table,
            const $offset,
        )
    };
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("the dcompute compiler runs on x86-64 and on 64-bit Arm only");

/// Defines each named function, and `bind`.
macro_rules! forward {
    ($($name:ident)*) => {
        use std::sync::atomic::{AtomicPtr, Ordering};

        #[expect(non_camel_case_types, clippy::enum_variant_names, reason = "they are LLVM's names")]
        enum Function { $($name,)* }

        const NAMES: &[&str] = &[$(stringify!($name),)*];

        static ADDRESSES: [AtomicPtr<()>; NAMES.len()] =
            [$(AtomicPtr::new(unavailable::<{ Function::$name as usize }> as *mut ()),)*];

        extern "C" fn unavailable<const INDEX: usize>() -> ! {
            super::exit_for_want_of(NAMES[INDEX])
        }

        /// Points each function at its namesake in `library`, which must then stay loaded.
        pub fn bind(library: &libloading::Library) {
            for (name, address) in NAMES.iter().zip(&ADDRESSES) {
                // SAFETY: only the symbol's address is read here.
                if let Ok(symbol) = unsafe { library.get::<*mut ()>(name.as_bytes()) } {
                    address.store(*symbol, Ordering::Release);
                }
            }
        }

        $(
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name() {
                super::forwarders::jump_through!(ADDRESSES, Function::$name as usize * 8)
            }
        )*
    };
}

pub(super) use {forward, jump_through};
