//! The AVX-512 back end on a plain model of its instructions, so that its source and sixteen-lane
//! blocks are tested on any x86-64 CPU.

#![allow(non_camel_case_types, unused_unsafe)]

use super::integers::avx512_integers;
use super::{DOWN, INTERLEAVE, NEAREST, avx512, backend, load};
use crate::Quad;
use crate::lanes::{Integers, Lanes};
use bytemuck::cast;
use std::arch::x86_64::{__m128, _CMP_LT_OQ, _mm_sfence};
use std::array::from_fn;

type __m512 = [f32; 16];
type __m512i = [i32; 16];

avx512!();
avx512_integers!();

macro_rules! lanewise {
    ($($name:ident($($argument:ident),*) = $value:expr;)*) => {$(
        fn $name($($argument: __m512),*) -> __m512 {
            from_fn(|lane| {
                $(let $argument = $argument[lane];)*
                $value
            })
        }
    )*};
}

lanewise! {
    _mm512_add_ps(a, b) = a + b;
    _mm512_sub_ps(a, b) = a - b;
    _mm512_mul_ps(a, b) = a * b;
    _mm512_div_ps(a, b) = a / b;
    _mm512_xor_ps(a, b) = f32::from_bits(a.to_bits() ^ b.to_bits());
    _mm512_fmadd_ps(a, b, c) = a.mul_add(b, c);
    _mm512_fnmadd_ps(a, b, c) = (-a).mul_add(b, c);
    _mm512_sqrt_ps(a) = a.sqrt();
    _mm512_min_ps(a, b) = if a < b { a } else { b };
    _mm512_max_ps(a, b) = if a > b { a } else { b };
}

fn _mm512_set1_ps(value: f32) -> __m512 {
    [value; 16]
}

fn _mm512_unpacklo_ps(a: __m512, b: __m512) -> __m512 {
    from_fn(|lane| [a, b][lane % 2][lane / 4 * 4 + lane % 4 / 2])
}

fn _mm512_unpackhi_ps(a: __m512, b: __m512) -> __m512 {
    from_fn(|lane| [a, b][lane % 2][lane / 4 * 4 + 2 + lane % 4 / 2])
}

fn _mm512_shuffle_ps<const PICK: usize>(a: __m512, b: __m512) -> __m512 {
    from_fn(|lane| [a, b][lane % 4 / 2][lane / 4 * 4 + (PICK >> (lane % 4 * 2) & 3)])
}

fn _mm512_roundscale_ps<const MODE: i32>(a: __m512) -> __m512 {
    assert_eq!((MODE >> 4, MODE & 7), (0, 1), "no fraction bits, towards minus infinity");
    a.map(f32::floor)
}

fn _mm512_cmp_ps_mask<const TEST: i32>(a: __m512, b: __m512) -> u16 {
    assert_eq!(TEST, 0x11, "less than, ordered");
    (0..16).map(|lane| u16::from(a[lane] < b[lane]) << lane).sum()
}

fn _mm512_mask_blend_ps(mask: u16, clear: __m512, set: __m512) -> __m512 {
    from_fn(|lane| if mask >> lane & 1 == 1 { set[lane] } else { clear[lane] })
}

fn _mm512_castps128_ps512(a: __m128) -> __m512 {
    _mm512_insertf32x4::<0>([f32::NAN; 16], a)
}

fn _mm512_insertf32x4<const GROUP: usize>(mut all: __m512, quad: __m128) -> __m512 {
    all[GROUP * 4..][..4].copy_from_slice(&cast::<_, Quad>(quad));
    all
}

fn _mm512_cvtps_ph<const MODE: i32>(a: __m512) -> [u16; 16] {
    assert_eq!(MODE, 0, "to nearest");
    a.map(|value| half::f16::from_f32(value).to_bits())
}

fn _mm512_castsi256_si512(a: [u16; 16]) -> [u16; 32] {
    from_fn(|word| a.get(word).copied().unwrap_or(u16::MAX))
}

fn _mm512_permutex2var_epi16(a: [u16; 32], indices: [u16; 32], b: [u16; 32]) -> [u16; 32] {
    indices.map(|index| [a, b][usize::from(index >> 5 & 1)][usize::from(index & 31)])
}

fn _mm512_cvtps_epi32(a: __m512) -> [i32; 16] {
    a.map(|value| value.round_ties_even() as i32)
}

fn _mm512_cvtepi32_ps(a: [i32; 16]) -> __m512 {
    a.map(|value| value as f32)
}

fn _mm512_cvtepi16_epi32(a: [i16; 16]) -> [i32; 16] {
    a.map(i32::from)
}

fn _mm512_permutexvar_ps(indices: [i32; 16], a: __m512) -> __m512 {
    indices.map(|index| a[index as usize % 16])
}

unsafe fn _mm256_loadu_si256(from: *const [i16; 16]) -> [i16; 16] {
    // SAFETY: the caller gives a pointer to 32 readable bytes.
    unsafe { from.read_unaligned() }
}

unsafe fn _mm512_stream_ps(to: *mut f32, a: __m512) {
    assert!(to.addr().is_multiple_of(64), "the instruction faults on an unaligned address");
    // SAFETY: the caller gives a pointer to 64 writable bytes.
    unsafe { to.cast::<__m512>().write(a) }
}

fn _mm512_set1_epi32(value: i32) -> __m512i {
    [value; 16]
}

fn _mm512_add_epi32(a: __m512i, b: __m512i) -> __m512i {
    from_fn(|lane| a[lane].wrapping_add(b[lane]))
}

fn _mm512_and_si512(a: __m512i, b: __m512i) -> __m512i {
    from_fn(|lane| a[lane] & b[lane])
}

fn _mm512_shuffle_epi8(a: __m512i, picks: __m512i) -> __m512i {
    let [a, picks]: [[u8; 64]; 2] = cast([a, picks]);
    let pick = |byte: usize| a[byte / 16 * 16 + usize::from(picks[byte] % 16)];
    cast::<[u8; 64], _>(from_fn(|byte| if picks[byte] < 128 { pick(byte) } else { 0 }))
}

fn wordwise(a: __m512i, b: __m512i, operation: impl Fn(i16, i16) -> i16) -> __m512i {
    let [a, b]: [[i16; 32]; 2] = cast([a, b]);
    cast::<[i16; 32], _>(from_fn(|word| operation(a[word], b[word])))
}

fn _mm512_sub_epi16(a: __m512i, b: __m512i) -> __m512i {
    wordwise(a, b, i16::wrapping_sub)
}

fn _mm512_min_epi16(a: __m512i, b: __m512i) -> __m512i {
    wordwise(a, b, i16::min)
}

fn _mm512_max_epi16(a: __m512i, b: __m512i) -> __m512i {
    wordwise(a, b, i16::max)
}

fn _mm512_madd_epi16(a: __m512i, b: __m512i) -> __m512i {
    let [a, b]: [[i16; 32]; 2] = cast([a, b]);
    let product = |word: usize| i32::from(a[word]) * i32::from(b[word]);
    from_fn(|lane| product(2 * lane).wrapping_add(product(2 * lane + 1)))
}

fn _mm512_cmplt_epi32_mask(a: __m512i, b: __m512i) -> u16 {
    (0..16).map(|lane| u16::from(a[lane] < b[lane]) << lane).sum()
}

fn _mm512_cmpeq_epi32_mask(a: __m512i, b: __m512i) -> u16 {
    (0..16).map(|lane| u16::from(a[lane] == b[lane]) << lane).sum()
}

fn _mm512_mask_reduce_min_epi32(mask: u16, a: __m512i) -> i32 {
    (0..16).filter(|lane| mask >> lane & 1 == 1).map(|lane| a[lane]).fold(i32::MAX, i32::min)
}
