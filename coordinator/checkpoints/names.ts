// The files in a folder of checkpoints.

export const CHECKPOINT_NAME = /^step-(\d+)\.checkpoint$/;

export const JOURNAL_NAMES = { records: 'records.bin', frames: 'frames.bin', outcomes: 'outcomes.bin' };
