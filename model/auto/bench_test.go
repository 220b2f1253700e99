package auto

import (
	"testing"
	"time"

	"hostcast/model"
	"hostcast/model/modeltest"
)

func benchmark(b *testing.B, horizon int) {
	const month = 30 * 288
	values := modeltest.Load(1, month, 288)
	host := modeltest.NewHost(5*time.Minute, func(s *model.Series) model.Model { return New(s) })
	host.Series.Class = model.Irregular
	host.Feed(values...)
	out := make([]model.Quantiles, horizon)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		host.Feed(values[i%month])
		if horizon > 0 {
			host.Model.Forecast(out)
		}
	}
}

func BenchmarkUpdate(b *testing.B)            { benchmark(b, 0) }
func BenchmarkUpdateAndForecast(b *testing.B) { benchmark(b, 288) }
