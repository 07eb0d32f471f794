package main

import "runtime/debug"

// heapCeiling makes the collector work harder as a run nears the 1 GiB that its caps allow.
const heapCeiling = 640 << 20

// heapFloor spaces out garbage collections, for as long as it is kept alive, where the heap is so small
// that one would run every few dozen releases. Raising GOGC would also multiply a large input's peak.
//
// It takes no memory while nothing writes to it. So it is in pieces: Go clears the whole of an
// allocation that overlaps any page that was used before.
func heapFloor() (pieces [24]*[1 << 20]byte) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or each doubling would start a collection
	for i := range pieces {
		pieces[i] = new([1 << 20]byte)
	}
	return pieces
}
