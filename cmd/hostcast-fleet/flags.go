package main

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"hostcast/internal/broker"
	"hostcast/internal/fleet"
	"hostcast/transport"
)

// localBroker is where a hostcast-fleet without --broker has its own.
var localBroker = []string{"tcp://" + broker.DefaultListen}

func brokerFlags(flags *pflag.FlagSet, addresses []string) *transport.Broker {
	var b transport.Broker
	flags.StringSliceVar(&b.Addresses, "broker", addresses, "MQTT `address`, such as tcp://HOST:1883 or tls://HOST; repeat it for failover")
	flags.StringVar(&b.Prefix, "prefix", transport.DefaultPrefix, "first `levels` of every topic")
	flags.StringVar(&b.Username, "username", "", "`name` to log in to the broker with")
	flags.StringVar(&b.PasswordFile, "password-file", "", "`file` with that user's password")
	flags.StringVar(&b.CAFile, "ca-file", "", "PEM `file` of the broker's CA (default: the system's)")
	flags.StringVar(&b.CertFile, "cert-file", "", "PEM `file` of a client certificate")
	flags.StringVar(&b.KeyFile, "key-file", "", "PEM `file` of its key")
	return &b
}

func memoryFlag(flags *pflag.FlagSet) *int64 {
	memory := int64(fleet.DefaultMemory)
	flags.Func("max-memory", "`size` of the forecasts to hold at most (default "+humanize.IBytes(fleet.DefaultMemory)+")", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size < 1e6 || size > math.MaxInt64/2 {
			return errors.New("expected a size from 1MB, such as 8GiB")
		}
		memory = int64(size)
		return nil
	})
	return &memory
}
