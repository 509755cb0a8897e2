package checkpoint_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// manyTensors is a mixture of experts whose tensors are dealt out to the shards in
// turn, so that the names of any two shards interleave.
func manyTensors(tensors, shards int) files {
	dealt, weightMap := map[string]arrays{}, map[string]string{}
	for i := range tensors {
		name := fmt.Sprintf("model.layers.%d.mlp.experts.%d.%s_proj.weight", i/24, i/3%8, []string{"gate", "up", "down"}[i%3])
		shard := fmt.Sprintf("model-%05d-of-%05d.safetensors", i%shards+1, shards)
		if dealt[shard] == nil {
			dealt[shard] = arrays{}
		}
		dealt[shard][name], weightMap[name] = array{"BF16", shape{1, 1}, "\x80\x3f"}, shard
	}
	in := files{indexName: string(must(json.Marshal(map[string]map[string]string{"weight_map": weightMap})))}
	for shard, content := range dealt {
		in[shard] = content.file()
	}
	return in
}

// BenchmarkPlan reports the time for each tensor, which should not grow with their number.
func BenchmarkPlan(b *testing.B) {
	for _, size := range []struct{ tensors, shards int }{{100_000, 10}, {1_000_000, 100}, {8_000, 800}, {80_000, 8_000}} {
		b.Run(fmt.Sprintf("tensors=%d/shards=%d", size.tensors, size.shards), func(b *testing.B) {
			folder := onDisk(b, manyTensors(size.tensors, size.shards))
			for b.Loop() {
				c := must(checkpoint.Open(b.Context(), folder, checkpoint.OpenOptions{}))
				assert.Len(b, must(c.Plan("out", options{To: codec.F16})).Shards(), size.shards)
				require.NoError(b, c.Close())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size.tensors), "ns/tensor")
		})
	}
}

// BenchmarkPlanReshard is BenchmarkPlan for selecting all tensors and cutting them into ten times the shards.
func BenchmarkPlanReshard(b *testing.B) {
	for _, tensors := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint("tensors=", tensors), func(b *testing.B) {
			folder := onDisk(b, manyTensors(tensors, tensors/1000))
			for b.Loop() {
				c := must(checkpoint.Open(b.Context(), folder, checkpoint.OpenOptions{}))
				assert.Len(b, must(c.Plan("out", options{Only: []string{"*"}, MaxShardSize: 200})).Shards(), tensors/100)
				require.NoError(b, c.Close())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tensors), "ns/tensor")
		})
	}
}
