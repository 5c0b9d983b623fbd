// When a split counts as uneven, in either family.

export const LOOK_INTERVAL_MS = 250;

/** An imbalance counts when a better split would have saved this share of the time, at so many looks in a row. */
export const LEAST_SAVING = 0.06;
export const LEAST_LOOKS = 3;
