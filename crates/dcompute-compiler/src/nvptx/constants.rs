//! Points each `Constant<T>` parameter at a variable in the constant bank, which the host fills.

use crate::ir::{Builder, CONSTANT, Linkage};
use crate::{error::Result, job::Job, passes::entry::positions};
use dcompute_abi::record::ParameterKind;
use dcompute_manifest::{constant_capacity, constant_symbol};

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, parameters) = (job.kernel(), &job.signature.parameters);
    let builder = Builder::at_start(kernel);
    let ty = builder.int(8).array(constant_capacity(parameters) as u64);
    for (index, (position, parameter)) in positions(parameters).enumerate() {
        if parameter.kind == ParameterKind::Constant {
            let bank = job.module.add_variable(ty, CONSTANT).with_align(parameter.align as u64);
            bank.set_name(&constant_symbol(index));
            bank.set_linkage(Linkage::LLVMExternalLinkage);
            let address = kernel.parameters()[position];
            address.replace_uses(builder.reinterpret(bank, address.ty()));
        }
    }
    Ok(())
}
