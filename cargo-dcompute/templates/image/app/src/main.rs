//! Blurs a PNG or JPEG: `cargo dcompute run --release -- [PICTURE [OUTPUT]]`.

use gpu::Kernels;
use gpu::runtime::{self, Device};
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, Rgba, RgbaImage};
use kernels::Pixel;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

fn blur(device: &Device, picture: &RgbaImage, radius: i32) -> runtime::Result<RgbaImage> {
    let kernels = Kernels::load(device)?;
    let size = [picture.width(), picture.height()];
    let pixels: Vec<_> = picture.pixels().map(|pixel| Pixel(pixel.0)).collect();
    let mut image = device.upload(&pixels)?;
    let mut across = device.zeros(image.len())?;
    kernels.blur(size, size, [1, 0], radius, &image, &mut across)?;
    kernels.blur(size, size, [0, 1], radius, &across, &mut image)?;
    let bytes = image.to_vec()?.iter().flat_map(|pixel| pixel.0).collect();
    Ok(RgbaImage::from_vec(size[0], size[1], bytes).expect("the size is unchanged"))
}

/// Reads a picture, and turns it upright as its camera noted.
fn open(path: &Path) -> ImageResult<RgbaImage> {
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

fn chessboard() -> RgbaImage {
    RgbaImage::from_fn(1024, 768, |x, y| match (x / 64 + y / 64) % 2 {
        0 => Rgba([(x / 4) as u8, (y / 3) as u8, 160, 255]),
        _ => Rgba([255; 4]),
    })
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let picture = match paths.next() {
        Some(path) => open(&path).map_err(|why| format!("cannot read {path:?}: {why}"))?,
        None => chessboard(),
    };
    let output = paths.next().unwrap_or("blurred.png".into());
    let (width, height) = picture.dimensions();
    let radius = (width.max(height) / 250).clamp(1, 255) as i32;

    let device = Device::best()?;
    let start = Instant::now();
    let blurred = DynamicImage::from(blur(&device, &picture, radius)?);
    let (time, name, backend) = (start.elapsed(), device.name(), device.backend());
    println!("blurred {width} x {height} pixels on {backend} ({name}) in {time:.0?}");
    let saved = blurred.save(&output);
    saved.map_err(|why| format!("cannot write {output:?}: {why}"))?;
    println!("wrote {}", output.display());
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// `cargo dcompute test` runs these once on each back end.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_colour_stays_as_it_is() -> runtime::Result<()> {
        let picture = RgbaImage::from_pixel(70, 19, Rgba([1, 128, 254, 255]));
        assert_eq!(blur(&Device::best()?, &picture, 5)?, picture);
        Ok(())
    }

    #[test]
    fn a_dot_spreads_by_the_weights() -> runtime::Result<()> {
        let mut picture = RgbaImage::new(3, 3);
        picture.put_pixel(1, 1, Rgba([160; 4]));
        let blurred = blur(&Device::best()?, &picture, 1)?;
        let reds: Vec<_> = blurred.pixels().map(|pixel| pixel[0]).collect();
        assert_eq!(reds, [10, 20, 10, 20, 40, 20, 10, 20, 10]);
        Ok(())
    }
}
