//! Small functions in ordinary Rust whose results must be the same on every target.
//!
//! Each case takes 64 words and a seed, never panics, and returns a digest of its work.
#![no_std]

mod digest;

/// Calls the macro `$each` with every module and its cases.
#[macro_export]
macro_rules! with_all_cases {
    ($each:ident) => {
        $each! {
            layouts: enum_payload_variants, option_of_large_payload, niche_layouts,
                ordering_comparisons, question_mark_conversions, optional_reference_fallback,
                reordered_struct_fields, array_of_structs, nested_array_writes, zero_sized_types,
                odd_sized_returns, packed_records, unaligned_pointer_access, byte_view_of_words,
                union_and_transmute;
            slices: dynamic_copy_and_fill, swap_replace_take, rotate_reverse_copy_within,
                zip_windows_chunks, step_by_rev_by_value, flat_map_scan_peekable,
                sort_then_binary_search, slices_of_slices, pointer_selects_memory,
                stack_linked_nodes, const_tables, references_in_consts;
            numbers: narrow_saturating_arithmetic, overflow_flags, wide_128_bit_arithmetic,
                bit_counts_at_every_width, shifts_and_rotations, float_casts_saturate,
                nan_comparisons, nan_between_limits;
            control: labelled_loops, big_match_interpreter, short_circuit_and_if_values,
                closure_captures, const_generic_operators, drop_order, cell_and_refcell,
                maybe_uninit_stack, str_split_and_parse, small_block_hash;
            calls: hard_trait_objects, hard_fn_pointer_table, hard_tree_recursion,
                hard_format_to_stack, deep_call_chain;
            recursion: mutual_recursion_with_locals, recursion_through_a_trait_object,
                large_function_called_often;
            formatting: float_formatting_and_parsing, derived_debug_output;
            operations: every_operation_at_every_width, double_precision, idioms, single_precision,
                wide_conversions, float_classes, atomics_on_locals, large_statics, opaque_values;
            addresses: tagged_pointers, xor_linked_list, large_alignments, pointer_comparisons,
                pointers_in_disguise, offsets_that_wrap;
            dynamic: upcasts_and_downcasts, unsized_tails, async_tasks, nested_trait_objects;
            library: unicode_text, c_strings, integer_functions, median_of_floats,
                hints_and_lazy_values;
            statics: packed_static_with_references, static_table_of_recursive_operations,
                unusual_statics;
            bulk: carrying_arithmetic, arrays_of_odd_lengths, lanes, text_by_the_word,
                volatile_accesses;
        }
    };
}

pub mod addresses;
pub mod bulk;
pub mod calls;
pub mod control;
pub mod dynamic;
pub mod formatting;
pub mod layouts;
pub mod library;
pub mod numbers;
pub mod operations;
pub mod recursion;
pub mod slices;
pub mod statics;

macro_rules! kernels {
    ($($module:ident: $($case:ident),*;)*) => {$($(
        #[dcompute::kernel(block = 64)]
        pub fn $case(input: &[u32], #[item] digest: &mut u32) {
            *digest = $module::$case(input, dcompute::global_id().x as u32);
        }
    )*)*};
}

with_all_cases!(kernels);
