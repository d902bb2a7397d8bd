//! The workloads of `fields::simulations`.

use super::{Entry, between, floats, mesh, random};
use crate::workload::{Likeness, Workload, workload};

pub const ALL: &[Entry] = entries! {
    hotspot(6000, 37),
    srad(5000, 37),
    kmeans(1 << 21, 100),
    pathfinder(1 << 18, 256),
    mri(1 << 18, 50),
    coulomb(1000, 9),
    boltzmann(2000, 9),
    covariance(2000, 11),
    matvec(8000, 7),
    vortex(1 << 21, 100),
    search(1 << 22, 100),
    haversine(1 << 20, 100),
};

fn hotspot(side: usize) -> Workload {
    let cells = side * side;
    workload!(Fields::hotspot([side, side], [32, 8];
        input heat = between(cells, 60.0, 90.0), input power = floats(cells), output next = cells,
        int width = side, int height = side))
}

fn srad(side: usize) -> Workload {
    let pixels = side * side;
    workload!(Fields::srad([pixels], [256];
        count size = pixels, input image = between(pixels, 1.0, 2.7), int width = side, int height = side,
        float speckle = 0.05, output coefficient = pixels))
}

fn kmeans(n: usize) -> Workload {
    workload!(Fields::kmeans([n], [256];
        count size = n, count clusters = 100, input centres = floats(8 * 100), input point = floats(8 * n),
        output cluster = n))
    .alike(Likeness::MostFloats)
}

fn pathfinder(columns: usize) -> Workload {
    workload!(Fields::pathfinder([columns], [256];
        input costs = random(100 * columns, |it| it.u32(..10)), output totals = columns,
        int width = columns, int rows = 100))
    .exact()
}

fn mri(n: usize) -> Workload {
    workload!(Fields::mri([n], [256];
        count size = n, count length = 500, input samples = between(4 * 500, -2.0, 2.0),
        input place = floats(3 * n), output sum = 2 * n))
}

fn coulomb(points: usize) -> Workload {
    workload!(Fields::coulomb([points, points], [16, 16];
        count length = 200, input atoms = floats(4 * 200), output potentials = points * points,
        int side = points, float cutoff = 0.7 + 16.0 / points as f32))
}

fn boltzmann(side: usize) -> Workload {
    let words = 9 * side * side;
    workload!(Fields::boltzmann([side, side], [128, 2];
        input from = between(words, 0.1, 0.2), output to = words, int width = side, int height = side))
}

fn covariance(n: usize) -> Workload {
    workload!(Fields::covariance([n, n], [32, 8];
        count rows = 500, input table = floats(500 * n), input means = between(n, 0.4, 0.6),
        output out = n * n, int columns = n))
}

/// On a device whose subgroups are smaller than CUDA's, some of them get no row.
fn matvec(n: usize) -> Workload {
    workload!(Fields::matvec([32 * n], [256];
        input matrix = floats(n * n), input vector = floats(n), output out = n, int side = n))
}

fn vortex(n: usize) -> Workload {
    workload!(Fields::vortex([n], [256];
        count size = n, int steps = 32, input from = between(3 * n, -1.0, 1.0), output to = 3 * n))
}

fn search(n: usize) -> Workload {
    let [row_starts, neighbours] = mesh(n);
    workload!(Fields::search([n], [256];
        count size = n, input starts = row_starts, input edges = neighbours,
        input levels = random(n, |it| it.u32(..20)), int level = 3, output next = n))
    .exact()
}

fn haversine(n: usize) -> Workload {
    workload!(Fields::haversine([n], [256];
        count size = n, count length = 50, input stations = between(2 * 50, -1.5, 1.5),
        input place = between(2 * n, -1.5, 1.5), output distance = n))
}
