use gpu::Kernels;
use gpu::runtime::{Device, Result};

fn main() -> Result<()> {
    let device = Device::best()?;
    let kernels = Kernels::load(&device)?;

    let x = device.upload(&[1.0, 2.0, 3.0])?;
    let mut y = device.upload(&[10.0, 20.0, 30.0])?;
    kernels.saxpy(y.len(), 2.0, &x, &mut y)?;
    println!("{:?} on {}", y.to_vec()?, device.backend());
    Ok(())
}

/// `cargo dcompute test` runs these once on each back end.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saxpy_scales_and_adds() -> Result<()> {
        let device = Device::best()?;
        let x = device.upload(&[1.0, 2.0])?;
        let mut y = device.upload(&[0.5, 0.25])?;
        Kernels::load(&device)?.saxpy(2, 3.0, &x, &mut y)?;
        assert_eq!(y.to_vec()?, [3.5, 6.25]);
        Ok(())
    }

    #[test]
    fn count_above_counts_across_blocks() -> Result<()> {
        let device = Device::best()?;
        let values: Vec<f32> = (1..=1000).map(|n| n as f32).collect();
        let values = device.upload(&values)?;
        let mut count = device.zeros(1)?;
        Kernels::load(&device)?.count_above(values.len(), 100.0, &values, &mut count)?;
        assert_eq!(count.to_vec()?, [900]);
        Ok(())
    }
}
