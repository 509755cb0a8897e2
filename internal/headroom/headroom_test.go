package headroom_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/internal/headroom"
)

func TestCheck(t *testing.T) {
	assert.NoError(t, headroom.Check(32<<20))
	assert.ErrorContains(t, headroom.Check(math.MaxInt64), "more memory")
}
