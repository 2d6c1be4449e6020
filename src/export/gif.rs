//! Encodes a run as a GIF. Each frame contains only the pixels that differ from the previous frame.

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;
use rayon::prelude::*;

use super::quantise::GifPalette;
use super::request::seek_snapshot;
use super::{ExportError, ExportRequest, Renderer};
use crate::analysis::{Progress, ProgressCallback};
use crate::level::{Overlay, Tick};

/// Excludes the first frame. A longer run skips ticks.
const MAX_FRAMES: u64 = 300;
const FRAMES_PER_SECOND: f64 = 25.0;
/// All delays are in hundredths of a second.
const FIRST_DELAY: u16 = 80;
const LAST_DELAY: u16 = 200;

/// The simulation time and display duration of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
struct FrameSpec {
    tick: Tick,
    tick_fraction: f64,
    delay: u16,
}

pub fn encode_gif(
    request: &ExportRequest,
    renderer: &Renderer,
    on_progress: ProgressCallback,
) -> Result<Vec<u8>, ExportError> {
    let mut playback = request.create_playback(on_progress)?;
    let last_tick =
        seek_snapshot(&mut playback, request.tick, &|| on_progress(Progress::default()))?.tick;
    // Explanations are drawn only at whole ticks, and would flicker with interpolated frames.
    let interpolates = request.selected.is_none() || !request.overlays.contains(&Overlay::Why);
    let specs = plan_frames(last_tick, request.level.rules.ticks_per_second, interpolates);

    let mut render_batch =
        |batch: &[FrameSpec], done: usize| -> Result<Vec<RgbaImage>, ExportError> {
            let should_continue =
                || on_progress(Progress { completed: done as u64, total: specs.len() as u64 });
            let get_snapshot =
                |spec: &FrameSpec| seek_snapshot(&mut playback, Some(spec.tick), &should_continue);
            let snapshots = batch.iter().map(get_snapshot).collect::<Result<Vec<_>, _>>()?;
            let render_frame = |(snapshot, spec): (_, &FrameSpec)| {
                renderer.render_image(
                    &request.draw_page(snapshot, spec.tick_fraction),
                    request.colour_scheme.background,
                )
            };
            Ok(snapshots.par_iter().zip(batch).map(render_frame).collect())
        };
    let samples = render_batch(&[0, 1, 2, 3].map(|third| specs[(specs.len() - 1) * third / 3]), 0)?;
    let palette = GifPalette::from_samples(&samples);
    let (width, height) = samples[0].dimensions();
    drop(samples);

    let mut encoder =
        Encoder::new(Vec::new(), width as u16, height as u16, &palette.to_rgb_table())
            .map_err(ExportError::from_cause)?;
    encoder.set_repeat(Repeat::Infinite).map_err(ExportError::from_cause)?;
    /// Bounds the memory of the frames that are rendered in one batch.
    const MAX_BATCH_PIXELS: u32 = 16 << 20;
    let batch_size = (MAX_BATCH_PIXELS / (width * height).max(1)).clamp(1, 16) as usize;
    let mut last_image: Option<RgbaImage> = None;
    for (batch_index, batch) in specs.chunks(batch_size).enumerate() {
        let mut images = render_batch(batch, batch_index * batch_size)?;
        let encode_frame = |(index, image): (usize, _)| {
            let previous = index.checked_sub(1).map(|index| &images[index]).or(last_image.as_ref());
            Frame { delay: batch[index].delay, ..encode_delta_frame(previous, image, &palette) }
        };
        for frame in images.par_iter().enumerate().map(encode_frame).collect::<Vec<_>>() {
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(ExportError::from_cause)?;
        }
        last_image = images.pop();
    }
    on_progress(Progress { completed: specs.len() as u64, total: specs.len() as u64 });
    encoder.into_inner().map_err(ExportError::from_cause)
}

/// Plans frames from tick 0 to `last_tick`, at `ticks_per_second` unless ticks have to be skipped.
fn plan_frames(last_tick: Tick, ticks_per_second: f64, interpolates: bool) -> Vec<FrameSpec> {
    let min_stride = (ticks_per_second / FRAMES_PER_SECOND).ceil() as Tick;
    let stride = last_tick.div_ceil(MAX_FRAMES).max(min_stride).max(1);
    let smooth_frame_count =
        if interpolates { (FRAMES_PER_SECOND / ticks_per_second) as u64 } else { 1 };
    let frames_per_tick = smooth_frame_count.min(MAX_FRAMES / last_tick.max(1)).clamp(1, 12);
    let max_delay = if stride > 1 { 10.0 } else { 200.0 };
    let delay = 100.0 * stride as f64 / frames_per_tick as f64 / ticks_per_second;
    let delay = delay.round().clamp(4.0, max_delay) as u16;

    let ticks = (1..=last_tick.div_ceil(stride)).map(|count| (count * stride).min(last_tick));
    let later_specs = ticks.flat_map(|tick| {
        (1..=frames_per_tick).map(move |subframe| FrameSpec {
            tick,
            tick_fraction: subframe as f64 / frames_per_tick as f64,
            delay,
        })
    });
    let first = FrameSpec { tick: 0, tick_fraction: 1.0, delay: FIRST_DELAY };
    let mut specs: Vec<FrameSpec> = std::iter::once(first).chain(later_specs).collect();
    if let Some(spec) = specs.last_mut() {
        spec.delay = LAST_DELAY;
    }
    specs
}

/// Returns an LZW-encoded frame of the rows in which `image` differs from `previous`.
fn encode_delta_frame(
    previous: Option<&RgbaImage>,
    image: &RgbaImage,
    palette: &GifPalette,
) -> Frame<'static> {
    let pixels = image.as_chunks::<4>().0;
    let width = image.width() as usize;
    let previous_pixels = previous.map(|image| image.as_chunks::<4>().0);
    let row_range = |y: usize| y * width..(y + 1) * width;
    let mut changed_rows = (0..image.height() as usize).filter(|&y| {
        previous_pixels
            .is_none_or(|previous_pixels| previous_pixels[row_range(y)] != pixels[row_range(y)])
    });
    let top = changed_rows.next().unwrap_or(0);
    let bottom = changed_rows.next_back().unwrap_or(top);

    let mut find_nearest = palette.create_matcher();
    let palette_index = |pixel_index: usize| match previous_pixels {
        Some(previous_pixels) if previous_pixels[pixel_index] == pixels[pixel_index] => {
            GifPalette::TRANSPARENT_INDEX
        }
        _ => find_nearest(pixels[pixel_index]),
    };
    let mut frame = Frame {
        top: top as u16,
        width: width as u16,
        height: (bottom + 1 - top) as u16,
        dispose: DisposalMethod::Keep,
        transparent: previous_pixels.map(|_| GifPalette::TRANSPARENT_INDEX),
        buffer: (row_range(top).start..row_range(bottom).end).map(palette_index).collect(),
        ..Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plan_frames_spans_first_to_last_tick_within_frame_limit() {
        for last_tick in [0, 1, 31, 299, 300, 301, 10_000, 1_000_003] {
            for rate in [0.001, 1.0, 5.0, 60.0, 1e30] {
                let specs = plan_frames(last_tick, rate, true);
                let times: Vec<f64> =
                    specs.iter().map(|spec| spec.tick as f64 - 1.0 + spec.tick_fraction).collect();
                assert_eq!((times[0], times[times.len() - 1]), (0.0, last_tick as f64));
                assert!(
                    times.is_sorted_by(|a, b| a < b) && specs.len() <= 301,
                    "{last_tick} {rate}"
                );
            }
        }
    }

    #[test]
    fn plan_frames_preserves_tick_rate_of_short_run() {
        for interpolates in [false, true] {
            let specs = plan_frames(31, 5.0, interpolates);
            let tick_delays = specs.iter().filter(|spec| spec.tick == 7).map(|spec| spec.delay);
            assert_eq!(tick_delays.sum::<u16>(), 20);
        }
    }
}
