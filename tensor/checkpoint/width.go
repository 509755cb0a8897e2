package checkpoint

import (
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// narrowNetworks finds the networks that are quantized, or have most of their float
// bytes in 16 bits or fewer. Their few F32 and F64 tensors, such as a router's bias,
// are wide on purpose. The arrays of npy and npz are no network.
func narrowNetworks(c *Checkpoint) map[string]bool {
	narrow := map[string]bool{}
	lead := map[string]int64{} // of the narrow bytes over the wide ones
	for _, m := range c.models {
		for _, s := range m.sources {
			if !s.isModel() {
				continue
			}
			for _, p := range s.parts {
				switch {
				case p.Role == scheme.Quantized:
					narrow[s.network] = true
				case p.Role != scheme.Plain || !p.Format.IsFloat():
				case p.Format.Bits() <= 16:
					lead[s.network] += p.Size
				default:
					lead[s.network] -= p.Size
				}
			}
		}
	}
	for network, bytes := range lead {
		narrow[network] = narrow[network] || bytes > 0
	}
	return narrow
}

// staysWide reports whether a cast of p would narrow what its network keeps wide.
func (d *decider) staysWide(s *source, p *scheme.Part) bool {
	return !d.All && d.narrow[s.network] && p.Format.Bits() >= 32 && p.Format.Bits() > d.To.Bits()
}
