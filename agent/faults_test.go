package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"hostcast/store"
)

func TestABootBeforeTheClockIsSetForgetsNothing(t *testing.T) {
	from := daysAgo(10)
	steady, booted := newRig(t, testConfig(t, time.Hour), from), newRig(t, testConfig(t, time.Hour), from)
	steady.run(3 * day)
	booted.run(3 * day)
	booted.close()
	booted.config.MQTT.Addresses = nil    // a publisher's channels can't leave the bubble
	synctest.Test(t, func(t *testing.T) { // where it is the year 2000
		booted.boot(booted.config)
		booted.begin(t.Context(), time.Now())
	})
	steady.run(time.Hour)
	booted.run(time.Hour)
	requireSameJSON(t, booted.forecasts, steady.forecasts)
}

func TestAStartAfterHoursOffSavesItsConfig(t *testing.T) {
	r := newRig(t, testConfig(t, 5*time.Minute), daysAgo(2))
	r.run(10 * time.Minute)
	r.close()
	r.config.Host, r.now = "renamed", r.now.Add(2*time.Hour)
	r.boot(r.config)
	r.begin(t.Context(), r.now)
	if ranWith, _, err := (Local{r.config}).Replay(); err != nil || ranWith.Host != "renamed" {
		t.Errorf("commands see the host %q (%v)", ranWith.Host, err)
	}
}

func TestARestartBringsBackNoSeriesThatIsGone(t *testing.T) {
	r := newRig(t, testConfig(t, time.Hour), daysAgo(2))
	r.run(2 * time.Hour)
	r.host.disk = nil
	r.run(time.Hour)
	r.close()
	r.boot(r.config)
	if want := []string{"cpu", "mem"}; !slices.Equal(r.host.kept, want) {
		t.Errorf("the collector was told to keep %v, want %v", r.host.kept, want)
	}
}

// A command that is killed may hang up before its lock is released.
func TestTheStoreIsTakenBackOnceItIsFree(t *testing.T) {
	r := newRig(t, testConfig(t, time.Hour), daysAgo(2))
	r.run(time.Hour)
	local := r.listen()
	loan, _, err := local.call(request{Verb: askStore})
	if err != nil {
		t.Fatal(err)
	}
	borrowed := must(r.config.openStore(nil))(t)
	giveBack(loan)
	r.run(time.Hour)
	if problems := must(local.Status())(t).Problems; len(problems) != 1 {
		t.Errorf("while it is locked, the problems are %q", problems)
	}
	if err := borrowed.Close(); err != nil {
		t.Fatal(err)
	}
	r.run(time.Hour)
	if got, problems := len(must(local.History())(t)), must(local.Status())(t).Problems; got != 3 || len(problems) > 0 {
		t.Errorf("%d samples are stored, want 3; problems %q", got, problems)
	}
}

func TestALoanThatTheDiskPreventsCostsNoSamples(t *testing.T) {
	r := newRig(t, testConfig(t, time.Hour), daysAgo(2))
	r.run(time.Hour)
	local := r.listen()
	db := filepath.Join(r.config.DataDir, store.FileName)
	if err := cmp.Or(os.Rename(db, db+".away"), os.Mkdir(db, 0o700)); err != nil {
		t.Fatal(err)
	}
	if _, err := local.ask(request{Verb: askStore}); err == nil {
		t.Error("the store was lent with its state unsaved")
	}
	if err := cmp.Or(os.Remove(db), os.Rename(db+".away", db)); err != nil {
		t.Fatal(err)
	}
	r.run(time.Hour)
	if got := len(must(local.History())(t)); got != 2 {
		t.Errorf("%d samples are stored, want 2", got)
	}
}
