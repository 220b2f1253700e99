package auto

import (
	"testing"

	"hostcast/model"
	"hostcast/model/modeltest"
)

func TestConforms(t *testing.T) {
	modeltest.Conform(t, func(s *model.Series) model.Model { return New(s) })
}
