package words

import "strings"

// Nearest returns a few of the known names that a mistyped one is closest to, in
// their own order, or none if all are far from it. Case is ignored, and so is a
// prefix such as "drm:" that the name lacks.
func Nearest(name string, known []string) (nearest []string) {
	const mostListed, longestName = 6, 64
	if len(name) > longestName {
		return nil
	}
	name = strings.ToLower(name)
	least := min(len(name)/3, 3)
	for _, candidate := range known {
		key := strings.ToLower(candidate)
		if !strings.Contains(name, ":") {
			key = key[strings.Index(key, ":")+1:]
		}
		distance := editDistance(name, key)
		if name != key && len(name) > 2 && strings.HasPrefix(key, name) {
			distance = 1 // an ending that was left out is one mistake
		}
		switch {
		case distance < least:
			least, nearest = distance, []string{candidate}
		case distance == least && len(nearest) < mostListed:
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// editDistance counts the bytes to insert, delete or replace to make b of a.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1) // from a's prefix so far to each prefix of b
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
