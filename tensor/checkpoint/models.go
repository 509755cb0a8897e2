package checkpoint

import (
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// model is the shards in which a weight's scale may lie.
type model struct {
	scheme.Model
	folder  string // of its config.json
	sources []*source
}

func (m *model) add(s *source) {
	s.model, m.sources, m.Parts = m, append(m.sources, s), append(m.Parts, s.parts...)
	m.Shards = append(m.Shards, scheme.Shard{Parts: s.parts, Metadata: s.metadata, Network: s.network})
}

// holders tells which shard of a network holds each tensor.
type holders map[string]*source

// add refuses a shard that shares a tensor's name with an earlier one.
func (h holders) add(s *source) error {
	for _, p := range s.parts {
		if other := h[p.Name]; other != nil {
			return fault.Damaged("tensor %q is in both %s and %s: remove the shard that does not belong", p.Name, other.name, s.name)
		}
	}
	for _, p := range s.parts {
		h[p.Name] = s
	}
	return nil
}

// folderModels sorts the networks of one folder into models. Those with distinct
// names share a model, since one may hold another's scales. One that repeats
// names, as a variant does, stays apart.
type folderModels struct {
	models []*model
	// after holds, for a tensor's name, the index after the last model that has it.
	after map[string]int
	// uncounted are the networks that are not in after yet. Most folders have one
	// network, and never pay for the map.
	uncounted []placedNetwork
}

type placedNetwork struct {
	shards []*source
	index  int
}

// indexFor returns the index after all models that have a tensor of the shards.
func (f *folderModels) indexFor(shards []*source) (index int) {
	if len(f.models) == 0 {
		return 0
	}
	if f.after == nil {
		f.after = map[string]int{}
	}
	for _, network := range f.uncounted {
		for _, s := range network.shards {
			for _, p := range s.parts {
				f.after[p.Name] = max(f.after[p.Name], network.index+1)
			}
		}
	}
	f.uncounted = nil
	for _, s := range shards {
		for _, p := range s.parts {
			index = max(index, f.after[p.Name])
		}
	}
	return index
}

// grouping holds the models of each folder while a checkpoint is opened.
type grouping map[string]*folderModels

func (g grouping) of(folder string) *folderModels {
	if g[folder] == nil {
		g[folder] = &folderModels{}
	}
	return g[folder]
}

// addNetwork joins the shards to the model of the folder that has the given index,
// or to a new one.
func (c *Checkpoint) addNetwork(g grouping, folder string, index int, shards []*source) {
	f := g.of(folder)
	if index == len(f.models) {
		f.models = append(f.models, &model{folder: folder})
		c.models = append(c.models, f.models[index])
	}
	for _, s := range shards {
		f.models[index].add(s)
	}
	f.uncounted = append(f.uncounted, placedNetwork{shards, index})
}
