// Package zipsize checks the sizes that a zip archive claims for its members, so
// that a small file cannot ask for much memory or disk.
package zipsize

import "archive/zip"

// deflateRatio is the most that the deflate format can expand its input.
const deflateRatio = 1032

// Fits reports whether the sizes of a member can be true, if the members before it
// leave this many bytes of the archive unclaimed.
func Fits(member *zip.File, unclaimed uint64) bool {
	packed, unpacked := member.CompressedSize64, member.UncompressedSize64
	if member.Method == zip.Store && unpacked != packed {
		return false
	}
	return packed <= unclaimed && unpacked/deflateRatio <= packed
}
