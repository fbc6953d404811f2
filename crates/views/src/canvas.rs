//! A picture's pixels.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};

use super::tree::Rect;

const GAP_PX: i32 = 24;
const GREY: [u8; 3] = [128; 3];

#[derive(PartialEq)]
pub struct Canvas {
    pub frame: Rect,
    pixels: Vec<[u8; 3]>,
}

impl Canvas {
    pub fn read(file: &Path) -> Result<Self> {
        Self::decode(file).with_context(|| format!("cannot read {} as a PNG", file.display()))
    }

    fn decode(file: &Path) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(fs_err::read(file)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let size = reader.output_buffer_size().filter(|size| *size <= 256 << 20).context("it is too large")?;
        let mut bytes = vec![0; size];
        let info = reader.next_frame(&mut bytes)?;
        let pixels = bytes[..info.buffer_size()].chunks_exact(info.color_type.samples()).map(|pixel| match *pixel {
            [red, green, blue, ..] => [red, green, blue],
            _ => [pixel[0]; 3],
        });
        Ok(Self { frame: Rect::new([0, 0, info.width.try_into()?, info.height.try_into()?]), pixels: pixels.collect() })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut bytes, self.frame.width().try_into()?, self.frame.height().try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }

    pub fn fill(&mut self, area: Rect, color: [u8; 3]) {
        let area = area.intersection(self.frame);
        for y in (area.top..area.bottom).filter(|_| !area.is_empty()) {
            let row = (y * self.frame.width()) as usize;
            self.pixels[row + area.left as usize..row + area.right as usize].fill(color);
        }
    }

    /// The rows of `area`, as far as it lies on the picture.
    pub fn rows(&self, area: Rect) -> impl Iterator<Item = &[[u8; 3]]> {
        let area = area.intersection(self.frame);
        (area.top..area.bottom).filter(move |_| !area.is_empty()).map(move |y| {
            let row = (y * self.frame.width()) as usize;
            &self.pixels[row + area.left as usize..row + area.right as usize]
        })
    }

    /// This picture on the left, and `other` on the right.
    fn beside(&self, other: &Self) -> Self {
        let (start, height) = (self.frame.right + GAP_PX, self.frame.bottom.max(other.frame.bottom));
        let frame = Rect::new([0, 0, start + other.frame.right, height]);
        let mut pixels = vec![GREY; frame.right as usize * height as usize];
        for (part, left) in [(self, 0), (other, start as usize)] {
            for (into, row) in pixels.chunks_mut(frame.right as usize).zip(part.rows(part.frame)) {
                into[left..left + row.len()].copy_from_slice(row);
            }
        }
        Self { frame, pixels }
    }
}

/// Returns whether two pictures differ. If so, it writes them side by side to `both`.
pub fn compare(before: &Path, after: &Path, both: &Path) -> Result<bool> {
    let (before, after) = (Canvas::read(before)?, Canvas::read(after)?);
    if before != after {
        gatewalk_sys::fs::write_atomic(both, before.beside(&after).encode()?)?;
    }
    Ok(before != after)
}
