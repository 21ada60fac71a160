//! Runs PTX on a GPU, through the CUDA driver. The driver is loaded when it is first needed, so minicc runs without it.

#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUfunction, CUlimit};
use cudarc::driver::{CudaContext, DevicePtr, DriverError, result};
use ir::{Diagnostic, Loc, Result};

/// For each thread. The driver cannot tell what recursion and indirect calls need.
const STACK_BYTES: usize = 64 << 10;

/// One run of a kernel.
#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// Of dynamic shared memory.
    pub shared_bytes: u32,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// Is copied to global memory and back. The kernel gets its address.
    Buffer(Vec<u8>),
    Value(Vec<u8>),
}

#[derive(Debug)]
pub struct Outcome {
    /// What each [`Argument::Buffer`] holds afterwards.
    pub buffers: Vec<Vec<u8>>,
    /// A GPU prints to the standard output of the process instead.
    pub printed: Option<String>,
    /// Only a GPU gives one.
    pub time: Option<Duration>,
}

impl Launch {
    pub fn of_one_thread(kernel: &str, arguments: Vec<Argument>) -> Self {
        Self { kernel: kernel.into(), blocks: [1; 3], threads: [1; 3], shared_bytes: 0, arguments }
    }
}

/// The machine's first GPU.
pub struct Gpu {
    context: Arc<CudaContext>,
    pub name: String,
    /// 90 for `sm_90`.
    pub capability: u32,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        // SAFETY: Loading the driver runs only its own initializers.
        if !unsafe { sys::is_culib_present() } {
            return Err(Diagnostic::new(Loc::UNKNOWN, "this needs a GPU, and there is no CUDA driver (libcuda.so)"));
        }
        let open = || {
            let context = CudaContext::new(0)?;
            context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES)?;
            let (name, (major, minor)) = (context.name()?, context.compute_capability()?);
            Ok(Self { context, name, capability: (10 * major + minor) as u32 })
        };
        open().map_err(report)
    }

    /// # Safety
    /// The launch must have an argument of the right size for each parameter of the kernel.
    pub unsafe fn run(&self, ptx: &str, launch: &Launch) -> Result<Outcome> {
        let [ptx, name] = [ptx, &launch.kernel].map(|text| CString::new(text).expect("PTX has no null character"));
        // SAFETY: The text ends in a null, the module is loaded while its kernel runs, and the caller has the rest.
        let run = || unsafe {
            self.context.bind_to_thread()?;
            let module = result::module::load_data(ptx.as_ptr().cast())?;
            let outcome = result::module::get_function(module, name).and_then(|kernel| self.launch(kernel, launch));
            result::module::unload(module).and(outcome)
        };
        run().map_err(report)
    }

    /// # Safety
    /// As for [`Self::run`], and the kernel must be loaded.
    unsafe fn launch(&self, kernel: CUfunction, launch: &Launch) -> Result<Outcome, DriverError> {
        let stream = self.context.default_stream();
        let (mut buffers, mut values) = (Vec::new(), Vec::new());
        for argument in &launch.arguments {
            values.push(match argument {
                Argument::Value(bytes) => bytes.clone(),
                Argument::Buffer(bytes) => {
                    let buffer = stream.clone_htod(bytes)?;
                    let address = buffer.device_ptr(&stream).0;
                    buffers.push(buffer);
                    address.to_le_bytes().into()
                }
            });
        }
        let mut params: Vec<*mut c_void> = values.iter_mut().map(|value| value.as_mut_ptr().cast()).collect();

        let (blocks, threads) = (launch.blocks.into(), launch.threads.into());
        let start = stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?;
        // SAFETY: The values and the buffers outlive the kernel, since `elapsed_ms` waits for it.
        unsafe {
            result::launch_kernel(kernel, blocks, threads, launch.shared_bytes, stream.cu_stream(), &mut params)
        }?;
        let milliseconds = start.elapsed_ms(&stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?)?;

        let buffers = buffers.iter().map(|buffer| stream.clone_dtoh(buffer)).collect::<Result<_, _>>()?;
        stream.synchronize()?;
        Ok(Outcome { buffers, printed: None, time: Some(Duration::from_secs_f32(milliseconds / 1000.0)) })
    }
}

fn report(error: DriverError) -> Diagnostic {
    Diagnostic::new(Loc::UNKNOWN, format!("the CUDA driver says: {error}"))
}
