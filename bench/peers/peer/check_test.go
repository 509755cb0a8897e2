package peer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

func TestAPeerThatDoesNothingFailsEveryRow(t *testing.T) {
	var arena bench.Arena
	for _, row := range bench.RowsOf(peer.Groups()) {
		job := peer.Prepare(row, &arena, bench.CacheTraffic)
		expected, err := peer.Expect(job)
		require.NoError(t, err)
		_, err = expected.Check(peer.Peer{}, job)
		assert.NoError(t, err, row.Name)
		_, err = expected.Check(peer.Peer{}, job.Doing(func() error { return nil }))
		assert.Error(t, err, row.Name)
	}
}

func TestToleranceCountsCodesOfAField(t *testing.T) {
	job := peer.Prepare(bench.Pixels("b5g6r5_unorm", "rgba"), new(bench.Arena), bench.CacheTraffic)
	expected, err := peer.Expect(job)
	require.NoError(t, err)
	offInGreen := job.Doing(func() error {
		err := job.Run()
		job.Dst[0] ^= 2 << 5
		return err
	})
	difference, err := expected.Check(peer.Peer{Tolerance: 2}, offInGreen)
	require.NoError(t, err)
	assert.Equal(t, 2.0, difference)
	_, err = expected.Check(peer.Peer{Tolerance: 1}, offInGreen)
	assert.ErrorContains(t, err, "by 2")
}
