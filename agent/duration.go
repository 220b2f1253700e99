package agent

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"hostcast/model"
)

// Duration is a length of time in a config file or a flag: "90s", "5m", "1h30m",
// "14d", or "off" for none.
type Duration struct{ time.Duration }

// Set parses text.
func (d *Duration) Set(text string) error {
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	parsed, err := time.ParseDuration(compact)
	if count, inDays := strings.CutSuffix(compact, "d"); inDays {
		parsed, err = time.ParseDuration(count + "h")
		if parsed.Abs() > 100_000*time.Hour || strings.ContainsFunc(count, unicode.IsLetter) { // "12h1d" is not 13 days
			err = strconv.ErrRange
		}
		parsed *= 24
	} else if compact == "off" {
		err = nil
	}
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time; write one such as \"30s\", \"5m\", \"24h\" or \"14d\"", text)
	}
	d.Duration = parsed
	return nil
}

func (d Duration) String() string {
	switch {
	case d.Duration == 0:
		return "off"
	case d.Duration > model.Day && d.Duration%model.Day == 0:
		return fmt.Sprintf("%dd", d.Duration/model.Day)
	case d.Duration%time.Hour == 0:
		return fmt.Sprintf("%dh", d.Duration/time.Hour)
	case d.Duration%time.Minute == 0:
		return fmt.Sprintf("%dm", d.Duration/time.Minute)
	}
	return d.Duration.String()
}

// Type names the value in a command's help.
func (Duration) Type() string { return "duration" }

// UnmarshalText is Set.
func (d *Duration) UnmarshalText(text []byte) error { return d.Set(string(text)) }

// MarshalText is String.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
