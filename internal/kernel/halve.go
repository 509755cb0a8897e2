package kernel

// HalveParams are for [Halve].
type HalveParams struct {
	Pairs Table // puts each byte of a pixel beside that of its neighbour
	// Shuffles is zero for pixels of one byte, which lie so already.
	Shuffles uint64
}

// Halve averages squares of four pixels in two rows. A pixel has 1, 2 or 4 bytes,
// which are averaged apart. Halves round up.
func Halve(pixelSize int) Op {
	p := HalveParams{Shuffles: uint64(bit(pixelSize > 1))}
	for i := range p.Pairs {
		pixel, channel := i/2/pixelSize*2+i%2, i/2%pixelSize
		p.Pairs[i] = byte(pixel*pixelSize + channel)
	}
	return halve.with(p)
}

var halve = declareBinary("halve", 8, 16, 16, func(dst, top, bottom []byte, p *HalveParams) {
	size := int(p.Pairs[1])
	for i := range dst {
		left := 2*i - i&(size-1)
		dst[i] = byte((uint(top[left]) + uint(top[left+size]) + uint(bottom[left]) + uint(bottom[left+size]) + 2) / 4)
	}
})
