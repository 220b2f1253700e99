package transport_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"hostcast/internal/broker"
	"hostcast/transport"
	"hostcast/transport/transporttest"
)

const secret = "hunter2"

func TestValidateNamesCauseAndRemedy(t *testing.T) {
	ca := newCA(t)
	one, other := ca.issue(t, "one", time.Hour), ca.issue(t, "other", time.Hour)
	secure := []string{"tls://127.0.0.1"}
	for _, c := range []struct {
		broker transport.Broker
		want   string
	}{
		{at("broker:1883"), "no scheme: write it as tcp://"},
		{at(""), "no scheme"},
		{at("http://broker"), "unknown scheme: use tcp://"},
		{at("tcp://"), "malformed"},
		{at("tcp://a b"), "malformed"},
		{at("tcp://a\nb"), "malformed"},
		{at("tcp://::1"), "[brackets]"},
		{at("tcp://a,b"), "malformed"},
		{at("tcp://broker:mqtt"), "malformed"},
		{at("tcp://broker:0"), "bad port"},
		{at("tcp://broker:70000"), "bad port"},
		{at("tcp://broker/site1"), "use prefix"},
		{at("tcp://ok", "tcp://me:"+secret+"@broker"), "set username and password_file"},
		{at("me:" + secret + "@broker"), "set username and password_file"},
		{at("tcp://me:%" + secret + "/#@broker"), "set username and password_file"},
		{at("wss://broker/mqtt?token=" + secret), "set username and password_file"},
		{transport.Broker{Prefix: "site/#"}, "wildcard"},
		{transport.Broker{Prefix: "site/+/x"}, "wildcard"},
		{transport.Broker{Prefix: "/site"}, "empty level"},
		{transport.Broker{Prefix: "my site"}, "a space"},
		{transport.Broker{Addresses: secure, PasswordFile: writeFile(t, secret)}, "set username"},
		{transport.Broker{Addresses: secure, Username: "me", PasswordFile: t.TempDir()}, "cannot read password_file"},
		{transport.Broker{Addresses: secure, Username: "me", PasswordFile: writeFile(t, "\n")}, "one line"},
		{transport.Broker{Addresses: secure, Username: "me", PasswordFile: writeFile(t, "me\n"+secret)}, "one line"},
		{transport.Broker{Addresses: secure, CAFile: ca.certFile + ".missing"}, "no such file or directory): correct the path"},
		{transport.Broker{Addresses: secure, CAFile: writeFile(t, secret)}, "holds no certificate"},
		{transport.Broker{Addresses: secure, CertFile: one.certFile}, "needs both"},
		{transport.Broker{Addresses: secure, CertFile: one.certFile, KeyFile: other.keyFile}, "not a pair"},
		{transport.Broker{Addresses: []string{"tcp://broker"}, CAFile: ca.certFile}, "no broker address uses TLS"},
	} {
		got := fmt.Sprint(c.broker.Validate())
		if !strings.Contains(got, c.want) || strings.Contains(got, "\n") || strings.Contains(got, secret) {
			t.Errorf("%+v: got %q, want one line with %q", c.broker, got, c.want)
		}
	}
	check(t, transport.Broker{}.Validate())
}

func TestAMissingPortIsTheSchemes(t *testing.T) {
	got := transport.Addresses(at("tcp://a", " MQTT://a/ ", "tls://[::1]", "mqtts://a:1", "ws://a/mqtt", "wss://a"))
	if want := "[tcp://a:1883 mqtt://a:1883 tls://[::1]:8883 mqtts://a:1 ws://a:80/mqtt wss://a:443]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEverySchemeCarriesForecasts(t *testing.T) {
	ca := newCA(t)
	me := ca.issue(t, "web", time.Hour)
	plain := startBroker(t, broker.Options{Username: "web", Password: secret, WebSocket: true})
	secure := startBroker(t, broker.Options{Username: "web", Password: secret, WebSocket: true, TLS: ca.server(t)})
	for n, url := range []string{plain.URL(), plain.WebSocketURL(), secure.URL(), secure.WebSocketURL()} {
		b := transport.Broker{Addresses: []string{url}, Username: "web", PasswordFile: writeFile(t, secret+"\r\n")}
		if n >= 2 {
			b.CAFile, b.CertFile, b.KeyFile = ca.certFile, me.certFile, me.keyFile
		}
		w, a := startWatcher(t, b), startAgent(t, b, "web")
		a.Publish(transporttest.Round("web", step(n), "cpu"))
		eventually(t, url, w.has("web", "cpu", n))
		a.stop()
	}
}

func TestRenewedFilesNeedNoRestart(t *testing.T) {
	ca := newCA(t)
	url := startBroker(t, broker.Options{Username: "web", Password: secret + "-new", TLS: ca.server(t)}).URL()
	expired, renewed := ca.issue(t, "web", -time.Hour), ca.issue(t, "web", time.Hour)
	b := transport.Broker{
		Addresses: []string{url}, Username: "web", PasswordFile: writeFile(t, secret),
		CAFile: newCA(t).certFile, CertFile: expired.certFile, KeyFile: expired.keyFile,
	}
	a := startAgent(t, b, "web")
	for _, renewal := range []struct{ problem, from, to string }{
		{"check ca_file", ca.certFile, b.CAFile},
		{"expired certificate", renewed.certFile, b.CertFile},
		{"not a pair", renewed.keyFile, b.KeyFile},
		{"login was refused", writeFile(t, secret+"-new"), b.PasswordFile},
	} {
		eventually(t, renewal.problem, a.hasProblem(renewal.problem))
		check(t, os.Rename(renewal.from, renewal.to))
	}
	eventually(t, "the connection", a.connected)
	if log := a.log.String(); strings.Contains(log, secret) {
		t.Errorf("the password is in the log:\n%s", log)
	}
}
