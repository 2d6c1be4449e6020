//! Piecewise-linear motion within a tick. Time runs from 0 to 1.

use thin_vec::ThinVec;

use crate::geometry::DISTANCE_EPSILON;
use crate::level::Point;

/// A straight segment at constant speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub end_time: f64,
    pub to: Point,
}

/// A sequence of segments. The position is constant after the last one.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    pub from: Point,
    /// Nearly every trajectory has at most one segment, and needs no heap allocation.
    earlier_segments: ThinVec<Segment>,
    /// Its `end_time` is 0 if there are no segments.
    last_segment: Segment,
}

impl Trajectory {
    #[inline]
    pub fn stationary(position: Point) -> Self {
        Self {
            from: position,
            earlier_segments: ThinVec::new(),
            last_segment: Segment { end_time: 0.0, to: position },
        }
    }

    /// Removes all segments and starts at `position`, keeping the allocation.
    #[inline]
    pub fn reset(&mut self, position: Point) {
        self.from = position;
        self.last_segment = Segment { end_time: 0.0, to: position };
        if !self.earlier_segments.is_empty() {
            self.earlier_segments.clear();
        }
    }

    #[inline]
    pub fn push_segment(&mut self, to: Point, end_time: f64) {
        if self.has_segments() {
            self.earlier_segments.push(self.last_segment);
        }
        self.last_segment = Segment { end_time, to };
    }

    #[inline]
    pub fn has_segments(&self) -> bool {
        self.last_segment.end_time > 0.0
    }

    #[inline]
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Segment> {
        self.earlier_segments
            .iter()
            .copied()
            .chain(self.has_segments().then_some(self.last_segment))
    }

    #[inline]
    pub fn end(&self) -> Point {
        self.last_segment.to
    }

    /// Returns the time at which the last segment ends.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.last_segment.end_time
    }

    /// Returns pairs of a start, which holds a segment's start time and position, and that segment.
    #[inline]
    pub fn segments_with_starts(&self) -> impl Iterator<Item = (Segment, Segment)> {
        let mut start = Segment { end_time: 0.0, to: self.from };
        self.segments().map(move |segment| (std::mem::replace(&mut start, segment), segment))
    }

    #[inline]
    pub fn length(&self) -> f64 {
        if self.earlier_segments.is_empty() {
            return self.from.distance(self.end());
        }
        self.segments_with_starts().map(|(start, segment)| start.to.distance(segment.to)).sum()
    }

    #[inline]
    pub fn position_at(&self, time: f64) -> Point {
        match self.segments_with_starts().find(|(_, segment)| time < segment.end_time) {
            Some((start, segment)) => {
                start.to
                    + (segment.to - start.to)
                        * ((time - start.end_time) / (segment.end_time - start.end_time))
            }
            None => self.end(),
        }
    }

    /// Ends the trajectory at `time`.
    pub fn truncate_at(&mut self, time: f64) {
        if time < self.duration() {
            self.last_segment = Segment { end_time: time, to: self.position_at(time) };
            self.earlier_segments.retain(|segment| segment.end_time < time);
        }
    }

    /// Ends the trajectory at the end of the segment that contains `time`.
    pub fn truncate_after_segment(&mut self, time: f64) {
        if let Some(index) = self
            .earlier_segments
            .iter()
            .position(|segment| segment.end_time >= time - DISTANCE_EPSILON)
        {
            self.last_segment = self.earlier_segments[index];
            self.earlier_segments.truncate(index);
        }
    }

    /// Returns the earliest time in `[start_time, 1]` at which `intersect` reports a hit.
    /// `intersect` receives the position and displacement of each linear segment relative to
    /// `other`, and returns a fraction in `[0, 1]`.
    #[inline]
    pub fn find_first_hit(
        &self,
        other: &Self,
        mut start_time: f64,
        intersect: impl Fn(Point, Point) -> Option<f64>,
    ) -> Option<f64> {
        if start_time == 0.0 && self.has_constant_velocity() && other.has_constant_velocity() {
            let offset = self.from - other.from;
            return intersect(offset, self.end() - other.end() - offset);
        }
        let mut offset = self.position_at(start_time) - other.position_at(start_time);
        loop {
            let next_time =
                self.find_next_end_time(start_time).min(other.find_next_end_time(start_time));
            let next_offset = self.position_at(next_time) - other.position_at(next_time);
            if let Some(fraction) = intersect(offset, next_offset - offset) {
                return Some(start_time + (next_time - start_time) * fraction);
            }
            if next_time >= 1.0 {
                return None;
            }
            start_time = next_time;
            offset = next_offset;
        }
    }

    /// Returns whether the velocity is constant for the whole tick, which is the common case.
    #[inline]
    pub(super) fn has_constant_velocity(&self) -> bool {
        !self.has_segments()
            || (self.last_segment.end_time == 1.0 && self.earlier_segments.is_empty())
    }

    #[inline]
    fn find_next_end_time(&self, after: f64) -> f64 {
        self.segments()
            .map(|segment| segment.end_time)
            .find(|&end_time| end_time > after)
            .unwrap_or(1.0)
    }

    pub(super) fn estimate_heap_bytes(&self) -> usize {
        self.earlier_segments.capacity() * size_of::<Segment>()
    }
}
