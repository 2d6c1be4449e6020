//! Quantises an animation to a palette of 255 colours.

use std::cmp::Reverse;

use color_quant::NeuQuant;
use image::RgbaImage;
use rustc_hash::FxHashMap;

/// The most frequent colours are preserved exactly, so that floors and walls are accurate.
const EXACT_COLOUR_COUNT: usize = 64;

pub struct GifPalette(Vec<[u8; 4]>);

impl GifPalette {
    /// The reserved index that marks a pixel as unchanged from the previous frame.
    pub const TRANSPARENT_INDEX: u8 = 255;

    pub fn from_samples(samples: &[RgbaImage]) -> Self {
        let mut counts: FxHashMap<[u8; 4], usize> = FxHashMap::default();
        let runs = samples.iter().flat_map(|image| image.as_chunks().0.chunk_by(|a, b| a == b));
        runs.for_each(|run| *counts.entry(run[0]).or_default() += run.len());
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable_by_key(|&(colour, count)| (Reverse(count), colour));

        let max_colours = usize::from(Self::TRANSPARENT_INDEX);
        let (exact, rest) = counts.split_at(if counts.len() <= max_colours {
            counts.len()
        } else {
            EXACT_COLOUR_COUNT
        });
        let mut colours: Vec<[u8; 4]> = exact.iter().map(|(colour, _)| *colour).collect();
        if !rest.is_empty() {
            // Weighted by the square root of the count, so that a background does not displace the
            // actors' colours.
            let weighted =
                rest.iter().flat_map(|&(colour, count)| std::iter::repeat_n(colour, count.isqrt()));
            let pixels: Vec<u8> = weighted.flatten().collect();
            let sample_factor = (pixels.len() / 400_000).clamp(1, 30) as i32;
            colours.extend(
                NeuQuant::new(sample_factor, max_colours - EXACT_COLOUR_COUNT, &pixels)
                    .color_map_rgba()
                    .as_chunks()
                    .0,
            );
        }
        Self(colours)
    }

    /// Returns the red, green and blue bytes of all 256 indices.
    pub fn to_rgb_table(&self) -> Vec<u8> {
        let channels = self.0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]);
        channels.chain(std::iter::repeat(0)).take(3 * 256).collect()
    }

    /// Returns a memoised function from a colour to the index of the nearest palette colour.
    pub fn create_matcher(&self) -> impl FnMut([u8; 4]) -> u8 {
        let mut cache = FxHashMap::default();
        move |target: [u8; 4]| {
            *cache.entry(u32::from_ne_bytes(target)).or_insert_with(|| {
                let squared_error = |colour: &[u8; 4]| -> u32 {
                    (0..3).map(|i| u32::from(colour[i].abs_diff(target[i])).pow(2)).sum()
                };
                let nearest =
                    self.0.iter().enumerate().min_by_key(|(_, colour)| squared_error(colour));
                nearest.map_or(0, |(index, _)| index as u8)
            })
        }
    }
}
