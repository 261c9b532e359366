//! The state of one load, which the threads that read its inputs share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flamewalk_formats::{Format, ReadError, ReadOptions, is_build_log, read};
use flamewalk_protocol::{Alignment, Input, Open, Side};

use super::error::LoadError;
use super::host::Host;
use super::monitor::LoadMonitor;
use crate::{Database, Files};

pub(super) struct Load<'a> {
    pub(super) open: &'a Open,
    pub(super) read_options: ReadOptions,
    pub(super) started: f64,
    /// The inputs that are not the logs of build folders, and so wait until those have been read.
    other_inputs: Vec<usize>,
    state: Mutex<State>,
}

pub(super) struct State {
    pub(super) monitor: LoadMonitor,
    /// How many bytes have been read, counted before decompression.
    pub(super) bytes: u64,
    pub(super) footprint: u64,
    /// The indexes of the inputs to read, in order. A position in this list is called a turn.
    queue: Vec<usize>,
    /// The outcome of each turn that has been taken. It is `None` while that input is being read.
    outcomes: Vec<Option<Result<Files, LoadError>>>,
    has_failed: bool,
}

impl<'a> Load<'a> {
    pub(super) fn new(host: &impl Host, open: &'a Open) -> Result<Load<'a>, LoadError> {
        let find =
            |id: &String| Format::find(id).ok_or_else(|| LoadError::UnknownFormat(id.clone()));
        let read_options = ReadOptions {
            format: open.reading.format.as_ref().map(find).transpose()?,
            sample_type: open.reading.sample_type.clone(),
            ..ReadOptions::default()
        };
        let mut queue = Vec::new();
        for side in Side::ALL {
            match host.loaded_run(side) {
                Some(run) => run.check_room_for_copy().map_err(LoadError::TooLarge)?,
                None => {
                    queue.extend((0..open.inputs.len()).filter(|&it| open.inputs[it].side == side))
                }
            }
        }
        let mut monitor = LoadMonitor::new(host.total_size(), host.memory());
        monitor.is_all_traces = !open.inputs.iter().any(|input| input.is_optional);
        let is_log = |&index: &usize| {
            open.inputs[index].is_optional && is_build_log(&open.inputs[index].name)
        };
        let (queue, other_inputs) = queue.into_iter().partition(is_log);
        let state = State {
            monitor,
            bytes: 0,
            footprint: 0,
            queue,
            outcomes: Vec::new(),
            has_failed: false,
        };
        Ok(Load { open, read_options, started: host.now(), other_inputs, state: Mutex::new(state) })
    }

    /// Call this once the logs have been read. Returns the inputs that their builds pass over.
    pub(super) fn queue_other_inputs(&self) -> Vec<usize> {
        let (mut state, inputs) = (self.state(), &self.open.inputs);
        let is_other_build_file = Side::ALL.map(|side| {
            let logs = state.queue.iter().zip(state.outcomes.iter().flatten());
            let own = logs.filter(|&(&index, _)| inputs[index].side == side);
            let test =
                Files::other_build_files(Vec::from_iter(own.filter_map(|it| it.1.as_ref().ok())));
            Vec::from_iter(inputs.iter().map(|it| it.is_optional && test(&it.name)))
        });
        let (passed_over, wanted): (_, Vec<usize>) = self
            .other_inputs
            .iter()
            .partition(|&&index| is_other_build_file[inputs[index].side as usize][index]);
        state.queue.extend(wanted);
        passed_over
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_pair(&self) -> bool {
        self.has_two_runs() || self.open.reading.parts.is_some()
    }

    fn has_two_runs(&self) -> bool {
        self.open.inputs.iter().any(|input| input.side == Side::Before)
    }

    /// Whether the input is a whole run of a pair. If it is empty, the other run tells its format.
    pub(super) fn may_be_empty_run(&self, index: usize) -> bool {
        let (inputs, own) = (&self.open.inputs, &self.open.inputs[index]);
        self.has_two_runs()
            && !own.is_optional
            && inputs.iter().filter(|it| it.side == own.side).count() == 1
    }

    /// Returns the next turn, and the index of its input.
    pub(super) fn take_turn(&self) -> Option<(usize, usize)> {
        let mut state = self.state();
        let turn = state.outcomes.len();
        let index = *state.queue.get(turn).filter(|_| !state.has_failed)?;
        state.outcomes.push(None);
        Some((turn, index))
    }

    pub(super) fn end_turn(&self, turn: usize, outcome: Result<Files, LoadError>) {
        let mut state = self.state();
        state.has_failed |= outcome.is_err();
        state.outcomes[turn] = Some(outcome);
    }

    /// If several inputs failed, the error is that of the first, whichever thread was faster.
    pub(super) fn finish<H: Host>(self, host: &H) -> Result<Database, LoadError> {
        let (is_pair, open, mut sides) =
            (self.has_two_runs(), self.open, Side::ALL.map(|_| Files::default()));
        let lone_inputs = Side::ALL.map(|side| {
            (0..open.inputs.len())
                .find(|&it| open.inputs[it].side == side && self.may_be_empty_run(it))
        });
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (index, outcome) in state.queue.into_iter().zip(state.outcomes.into_iter().flatten()) {
            sides[open.inputs[index].side as usize].append(outcome?)?;
        }
        for (side, other) in [(Side::Before, Side::After), (Side::After, Side::Before)] {
            let is_empty = sides[side as usize].is_blank() && host.loaded_run(side).is_none();
            let Some(index) = lone_inputs[side as usize].filter(|_| is_empty) else { continue };
            let format = host
                .loaded_run(other)
                .map(|it| it.formats[0])
                .or(sides[other as usize].first_format());
            let empty = format.and_then(|it| read(&b""[..], Some(it)).ok());
            let empty =
                empty.ok_or_else(|| LoadError::Read(index, ReadError::Empty.to_string()))?;
            sides[side as usize].add(&open.inputs[index].name, empty)?;
        }
        let mut run = |side: Side| -> Result<Database, LoadError> {
            if let Some(run) = host.loaded_run(side) {
                return Ok(run.clone());
            }
            Ok(prepared(std::mem::take(&mut sides[side as usize]).open()?, host, open))
        };
        if !is_pair {
            return match &open.reading.parts {
                Some(parts) => Ok(run(Side::After)?.compare_parts(parts)?),
                None => run(Side::After),
            };
        }
        let mut named = |side| run(side).map(|run| (Input::title(&open.inputs, side), run));
        Ok(Database::beside([named(Side::Before)?, named(Side::After)?])?)
    }
}

impl State {
    /// The files of the turns before this one, if all of those have been read.
    pub(super) fn files_before(&self, turn: usize) -> Option<Vec<&Files>> {
        self.outcomes[..turn].iter().map(|outcome| outcome.as_ref()?.as_ref().ok()).collect()
    }
}

/// Aligns a run's files, and gives the run the host's memory limit.
pub(super) fn prepared<H: Host>(mut run: Database, host: &H, open: &Open) -> Database {
    let default = (H::IS_INTERACTIVE && run.trace.is_sparse()).then_some(Alignment::Start);
    open.alignment.or(default).inspect(|&alignment| run.align(alignment));
    run.memory = host.memory();
    run
}
