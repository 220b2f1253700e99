package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// duration is a flag that also takes days, and that is never negative.
type duration struct{ to *time.Duration }

func (d duration) Type() string { return "duration" }

func (d duration) String() string {
	if *d.to == 0 {
		return "0"
	}
	return d.to.String()
}

func (d duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days float64
		if days, err = strconv.ParseFloat(number, 64); err == nil {
			parsed, err = time.ParseDuration(fmt.Sprintf("%fh", 24*days))
		}
	}
	if err != nil || parsed < 0 || parsed%time.Second != 0 {
		return errors.New("expected whole seconds with a unit, such as 90s, 5m, 24h or 7d")
	}
	*d.to = parsed
	return nil
}

// oneOf is a flag that takes one of a few words.
type oneOf[T any] struct {
	to    *T
	words map[string]T
}

func (o oneOf[T]) Type() string   { return strings.Join(slices.Sorted(maps.Keys(o.words)), "|") }
func (o oneOf[T]) String() string { return "" }

func (o oneOf[T]) Set(word string) error {
	value, ok := o.words[word]
	if !ok {
		return fmt.Errorf("expected %s", strings.ReplaceAll(o.Type(), "|", " or "))
	}
	*o.to = value
	return nil
}

// zone is a flag that names a time zone.
type zone struct{ to **time.Location }

func (z zone) Type() string   { return "name" }
func (z zone) String() string { return "" }

func (z zone) Set(name string) (err error) {
	if strings.EqualFold(name, "local") {
		name = "Local"
	}
	if *z.to, err = time.LoadLocation(name); err != nil {
		return errors.New("expected UTC, local, or a name that this machine's zoneinfo has, such as Europe/Berlin")
	}
	return nil
}
