//! Imitates PyTorch's profiler on one rank of a data-parallel training job.
//!
//! Every rank does the same work, but each gets its batch at a different time, and no all-reduce
//! ends before the last rank has joined it.

use std::fmt::Arguments;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

use crate::Micros;

const MICRO: u64 = 1000;
const MAIN: u32 = 4100;
const AUTOGRAD: u32 = 4177;
const COMPUTE_STREAM: u32 = 7;
const NCCL_STREAM: u32 = 20;
const EVENTS_OF_A_LAYER: u64 = 34;
const LAYERS_OF_A_BUCKET: u64 = 4;
const FIRST_STEP: u64 = 10;

#[derive(Clone, Copy)]
pub struct Job {
    pub ranks: u64,
    /// About how many events each rank has.
    pub events: u64,
}

impl Job {
    /// The rank whose batch is very late once, and the number of that step.
    pub fn straggler(self) -> (u64, u64) {
        (self.ranks * 2 / 3, FIRST_STEP + 2)
    }

    /// Writes one file for each rank.
    pub fn write_folder(self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        (0..self.ranks).try_for_each(|rank| {
            let file = File::create(folder.join(format!("synthetic-rank-{rank}.json")))?;
            let mut out = BufWriter::new(file);
            self.write_rank(rank, &mut out).and_then(|()| out.flush())
        })
    }

    fn write_rank(self, rank: u64, out: &mut dyn Write) -> io::Result<()> {
        let steps = (self.events / 20_000).clamp(5, 50);
        let layers = (self.events / steps / EVENTS_OF_A_LAYER).max(1);
        let device = rank % 8;
        write!(
            out,
            r#"{{"schemaVersion": 1, "deviceProperties": [{{"id": {device}, "name": "Synthetic GPU"}}],"#
        )?;
        writeln!(
            out,
            r#" "distributedInfo": {{"backend": "nccl", "rank": {rank}, "world_size": {}}}, "traceEvents": ["#,
            self.ranks
        )?;
        let mut writer = Writer {
            out,
            device,
            thread: MAIN,
            now: 5_000_000 * MICRO,
            free: [0; 2],
            correlation: 0,
            allocated: 1 << 30,
            reserved: 0,
            rng: Rng::with_seed(9),
        };
        for step in FIRST_STEP..FIRST_STEP + steps {
            let latest = (0..self.ranks).map(|other| self.lateness(other, step)).max().unwrap_or(0);
            writer.step(step, layers, self.lateness(rank, step), latest)?;
        }
        let names = [
            (u64::from(MAIN), MAIN, "main"),
            (MAIN.into(), AUTOGRAD, "autograd"),
            (device, COMPUTE_STREAM, "stream 7"),
            (device, NCCL_STREAM, "stream 20"),
        ];
        for (pid, tid, name) in names {
            writeln!(
                out,
                r#"{{"ph": "M", "name": "thread_name", "ts": 0, "pid": {pid}, "tid": {tid}, "args": {{"name": "{name}"}}}},"#
            )?;
        }
        writeln!(
            out,
            r#"{{"ph": "M", "name": "process_sort_index", "ts": 0, "pid": {device}, "tid": 0, "args": {{"sort_index": 1}}}},"#
        )?;
        writeln!(
            out,
            r#"{{"ph": "M", "name": "process_name", "ts": 0, "pid": {device}, "tid": 0, "args": {{"name": "GPU {device}"}}}},"#
        )?;
        writeln!(
            out,
            r#"{{"ph": "M", "name": "process_name", "ts": 0, "pid": {MAIN}, "tid": 0, "args": {{"name": "python"}}}}]}}"#
        )
    }

    fn lateness(self, rank: u64, step: u64) -> u64 {
        if (rank, step) == self.straggler() {
            9000 * MICRO
        } else {
            Rng::with_seed(rank << 20 | step).u64(..400) * MICRO
        }
    }
}

pub(crate) fn write(out: &mut dyn Write, events: u64) -> io::Result<()> {
    Job { ranks: 1, events }.write_rank(0, out)
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    device: u64,
    thread: u32,
    /// The time on the CPU, and the time at which each of the two streams is free.
    now: u64,
    free: [u64; 2],
    correlation: u64,
    allocated: u64,
    reserved: u64,
    /// Every rank draws the same numbers.
    rng: Rng,
}

impl Writer<'_> {
    fn step(&mut self, number: u64, layers: u64, lateness: u64, latest: u64) -> io::Result<()> {
        let width = |layer: u64| 1024 << (layer % 3);
        self.frame("user_annotation", &format!("ProfilerStep#{number}"), "", |it| {
            it.frame("user_annotation", "enumerate(DataLoader)#next", "", |it| {
                it.spend(900 + lateness / MICRO)
            })?;
            it.frame("cpu_op", "aten::copy_", "[[512, 1024], [512, 1024], []]", |it| {
                it.launch("cudaMemcpyAsync", "Memcpy HtoD (Pinned -> Device)", 350)
            })?;
            it.frame("user_annotation", "forward", "", |it| {
                (0..layers).try_for_each(|layer| it.forward(width(layer)))
            })?;
            it.frame("user_annotation", "backward", "", |it| {
                it.thread = AUTOGRAD;
                for layer in (0..layers).rev() {
                    it.backward(
                        width(layer),
                        (layer % LAYERS_OF_A_BUCKET == 0).then_some(latest - lateness),
                    )?;
                }
                it.thread = MAIN;
                it.spend(20)
            })?;
            it.frame("user_annotation", "Optimizer.step#AdamW.step", "", |it| {
                it.make_wait(COMPUTE_STREAM, NCCL_STREAM)?;
                it.frame("cpu_op", "aten::_fused_adamw_", "", |it| {
                    it.launch(
                        "cudaLaunchKernel",
                        "multi_tensor_apply_kernel<FusedAdam>",
                        40 * layers,
                    )
                })
            })?;
            it.frame("cpu_op", "aten::item", "[[]]", |it| {
                let start = it.now;
                it.call("cudaStreamSynchronize", it.free[0].saturating_sub(start) + 5 * MICRO)?;
                it.record_wait(
                    "Stream Sync",
                    COMPUTE_STREAM,
                    (start, it.now - MICRO),
                    format_args!(""),
                )
            })
        })
    }

    fn forward(&mut self, width: u64) -> io::Result<()> {
        let dims = format!("[[{width}], [512, {width}], [{width}, {width}], [], []]");
        self.frame("cpu_op", "aten::linear", &dims, |it| {
            it.frame("cpu_op", "aten::addmm", &dims, |it| {
                it.frame("cpu_op", "aten::empty", "", |it| it.allocate(2048 * 16 * width as i64))?;
                it.launch("cudaLaunchKernel", "sgemm_128x64_tn", width / 8)
            })
        })?;
        self.frame("cpu_op", "aten::gelu", &format!("[[512, {width}], []]"), |it| {
            it.launch("cudaLaunchKernel", "elementwise_kernel<Gelu>", 25)
        })
    }

    /// If the layer fills a bucket of gradients, `lead` is how far this rank is ahead of the last.
    fn backward(&mut self, width: u64, lead: Option<u64>) -> io::Result<()> {
        let dims = format!("[[512, {width}], [{width}, {width}]]");
        self.frame("cpu_op", "autograd::engine::evaluate_function: AddmmBackward0", "", |it| {
            for kernel in ["sgemm_128x64_nn", "sgemm_128x64_nt"] {
                it.frame("cpu_op", "aten::mm", &dims, |it| it.launch("cudaLaunchKernel", kernel, width / 8))?;
            }
            it.frame("cpu_op", "aten::sum", "", |it| it.launch("cudaLaunchKernel", "reduce_kernel<Sum>", 15))?;
            it.allocate(-2048 * 16 * width as i64)?;
            let Some(lead) = lead else { return Ok(()) };
            it.frame("cpu_op", "record_param_comms", "", |it| {
                let (previous_end, ready) = (it.free[1], it.free[0]);
                it.make_wait(NCCL_STREAM, COMPUTE_STREAM)?;
                let called = it.call("cudaLaunchKernel", 7 * MICRO)?;
                let start = it.free[1].max(it.now) + 2 * MICRO;
                it.free[1] = previous_end.max(ready.max(it.now) + lead) + 1100 * MICRO;
                let args = r#", "Collective name": "allreduce", "In msg nelems": 6553600, "dtype": "Float", "Process Group Name": "0""#;
                it.work("ncclDevKernel_AllReduce_Sum_f32_RING_LL", NCCL_STREAM, called, (start, it.free[1]), args)
            })
        })
    }

    fn frame(
        &mut self,
        category: &str,
        name: &str,
        dims: &str,
        inside: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let start = self.now;
        self.spend(3)?;
        inside(self)?;
        self.spend(2)?;
        let (dims, id) = (
            if dims.is_empty() { String::new() } else { format!(r#", "Input Dims": {dims}"#) },
            self.correlation,
        );
        self.event(
            category,
            name,
            (MAIN.into(), self.thread),
            (start, self.now),
            format_args!(r#""External id": {id}{dims}"#),
        )?;
        self.spend(1)
    }

    fn spend(&mut self, micros: u64) -> io::Result<()> {
        self.now += micros * MICRO;
        Ok(())
    }

    /// Returns the call's start.
    fn call(&mut self, name: &str, length: u64) -> io::Result<u64> {
        self.correlation += 1;
        let (start, id) = (self.now, self.correlation);
        self.now += length;
        self.event(
            "cuda_runtime",
            name,
            (MAIN.into(), self.thread),
            (start, self.now),
            format_args!(r#""External id": {id}, "correlation": {id}"#),
        )?;
        Ok(start)
    }

    fn launch(&mut self, call: &str, name: &str, micros: u64) -> io::Result<()> {
        let called = self.call(call, 7 * MICRO)?;
        let start = self.free[0].max(self.now) + 2 * MICRO;
        self.free[0] = start + (micros + self.rng.u64(..=micros / 10)) * MICRO;
        self.work(name, COMPUTE_STREAM, called, (start, self.free[0]), "")
    }

    fn work(
        &mut self,
        name: &str,
        stream: u32,
        called: u64,
        times: (u64, u64),
        more: &str,
    ) -> io::Result<()> {
        let (category, id, device) = (
            if name.starts_with("Memcpy") { "gpu_memcpy" } else { "kernel" },
            self.correlation,
            self.device,
        );
        let shape = r#""registers per thread": 96, "shared memory": 32768, "grid": [64, 8, 1], "block": [256, 1, 1]"#;
        let args = format_args!(
            r#""External id": {id}, "device": {device}, "context": 1, "stream": {stream}, "correlation": {id}, {shape}{more}"#
        );
        self.event(category, name, (device, stream), times, args)?;
        for (phase, pid, tid, time) in [
            (r#""s""#, MAIN.into(), self.thread, called),
            (r#""f", "bp": "e""#, device, stream, times.0),
        ] {
            writeln!(
                self.out,
                r#"{{"ph": {phase}, "cat": "ac2g", "name": "ac2g", "id": {id}, "pid": {pid}, "tid": {tid}, "ts": {}}},"#,
                Micros(time)
            )?;
        }
        Ok(())
    }

    /// Makes a stream wait for all that the other has been given so far.
    fn make_wait(&mut self, stream: u32, awaited: u32) -> io::Result<()> {
        self.call("cudaEventRecord", 2 * MICRO)?;
        let (record, start) = (self.correlation, self.call("cudaStreamWaitEvent", 2 * MICRO)?);
        self.free[usize::from(stream == NCCL_STREAM)] = self.free[0].max(self.free[1]);
        let args = format_args!(
            r#", "wait_on_stream": {awaited}, "wait_on_cuda_event_record_corr_id": {record}"#
        );
        self.record_wait("Stream Wait Event", stream, (start, start + MICRO), args)
    }

    fn record_wait(
        &mut self,
        kind: &str,
        stream: u32,
        times: (u64, u64),
        more: Arguments,
    ) -> io::Result<()> {
        let (id, device) = (self.correlation, self.device);
        let args = format_args!(
            r#""External id": {id}, "cuda_sync_kind": "{kind}", "device": {device}, "stream": {stream}, "correlation": {id}{more}"#
        );
        self.event("cuda_sync", kind, (device, stream), times, args)
    }

    fn allocate(&mut self, bytes: i64) -> io::Result<()> {
        self.allocated = self.allocated.saturating_add_signed(bytes);
        self.reserved = self.reserved.max(self.allocated.next_multiple_of(1 << 28));
        let Writer { thread, device, allocated, reserved, .. } = *self;
        write!(
            self.out,
            r#"{{"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]", "pid": {MAIN}, "tid": {thread}, "ts": {}, "#,
            Micros(self.now)
        )?;
        writeln!(
            self.out,
            r#""args": {{"Total Reserved": {reserved}, "Total Allocated": {allocated}, "Bytes": {bytes}, "Device Id": {device}, "Device Type": 1}}}},"#
        )
    }

    fn event(
        &mut self,
        category: &str,
        name: &str,
        (pid, tid): (u64, u32),
        (start, end): (u64, u64),
        args: Arguments,
    ) -> io::Result<()> {
        let (start, length) = (Micros(start), Micros(end - start));
        writeln!(
            self.out,
            r#"{{"ph": "X", "cat": "{category}", "name": "{name}", "pid": {pid}, "tid": {tid}, "ts": {start}, "dur": {length}, "args": {{{args}}}}},"#
        )
    }
}
