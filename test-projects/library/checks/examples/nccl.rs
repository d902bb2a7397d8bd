//! Has NCCL add up a buffer across processes, between two of our kernels. Each process needs its own GPU.
//!
//! Start it once for each rank, as `nccl RANK COUNT FILE`. Rank 0 leaves the communicator's id in FILE, which must
//! be new, and on a file system that all ranks share.

use cudarc::driver::CudaContext;
use cudarc::nccl::{Comm, Id, ReduceOp, result::NcclError};
use gpu::runtime::{Backend, Device, Launch};
use std::{env, error::Error, fs, mem::ManuallyDrop, thread, time::Duration};

const LENGTH: usize = 1 << 20;

fn explain(NcclError(code): NcclError) -> String {
    format!("NCCL failed with {code:?}")
}

fn shared_id(rank: usize, file: &str) -> Result<Id, Box<dyn Error>> {
    if rank == 0 {
        fs::write(file, Id::new().map_err(explain)?.internal().map(|byte| byte as u8))?;
    }
    loop {
        match <[u8; 128]>::try_from(fs::read(file).unwrap_or_default()) {
            Ok(bytes) => return Ok(Id::uninit(bytes.map(|byte| byte as _))),
            Err(_) => thread::sleep(Duration::from_millis(50)),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, rank, count, file] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: nccl RANK COUNT FILE".into());
    };
    let (rank, count): (usize, usize) = (rank.parse()?, count.parse()?);
    let gpus = Vec::from_iter(Device::list().into_iter().filter(|it| it.backend == Backend::Cuda));
    let device = Device::open(gpus.iter().cycle().nth(rank).ok_or("there is no CUDA device")?)?;
    let kernels = gpu::Probes::load(&device)?;
    let theirs = CudaContext::new(device.properties().index)?.new_stream()?;
    let all =
        Comm::from_rank(theirs.clone(), rank, count, shared_id(rank, file)?).map_err(explain)?;
    // SAFETY: the stream is of the primary context, and is dropped after ours.
    let ours = unsafe { device.borrow_cuda_stream(theirs.cu_stream().cast())? };
    let launch = || Launch::threads(LENGTH).stream(&ours);

    let (mut part, mut sum) = (ours.zeros(LENGTH)?, ours.zeros(LENGTH)?);
    kernels.shift(launch(), 1.0 + rank as f32, &mut part)?;
    // SAFETY: the buffers have these elements. cudarc must not free them, so its slices are never dropped.
    let [lent_part, mut lent_sum] = [&part, &sum].map(|it| {
        ManuallyDrop::new(unsafe { theirs.upgrade_device_ptr::<f32>(it.address(), LENGTH) })
    });
    all.all_reduce(&*lent_part, &mut *lent_sum, &ReduceOp::Sum).map_err(explain)?;
    kernels.shift(launch(), 0.5, &mut sum)?;

    assert!(sum.to_vec()?.iter().all(|&it| it == (count * (count + 1) / 2) as f32 + 0.5));
    println!("rank {rank} of {count} has the sum on {}", device.name());
    Ok(())
}
