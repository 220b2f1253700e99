package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Broker says where the broker is and how to log in. The files are read anew
// for each connection, so a renewed certificate or password needs no restart.
type Broker struct {
	Addresses    []string `toml:"addresses"` // tried in order
	Username     string   `toml:"username"`
	PasswordFile string   `toml:"password_file"`
	CAFile       string   `toml:"ca_file"` // replaces the system's roots
	CertFile     string   `toml:"cert_file"`
	KeyFile      string   `toml:"key_file"`
	Prefix       string   `toml:"prefix"` // DefaultPrefix if empty
}

// Validate checks the addresses, the prefix and the files, without connecting.
// A Broker with no address is valid: the agent then runs without one.
func (b Broker) Validate() error {
	if _, err := newTopics(b.Prefix); err != nil {
		return err
	}
	addresses, err := parseAddresses(b.Addresses)
	if err != nil || len(addresses) == 0 {
		return err
	}
	if b.CAFile+b.CertFile != "" && !slices.ContainsFunc(addresses, address.encrypted) {
		return errors.New("ca_file or cert_file is set, but no broker address uses TLS: start the address with tls:// or wss://")
	}
	if _, err := b.Password(); err != nil {
		return err
	}
	_, err = b.tlsConfig()
	return err
}

// route is a valid Broker with at least one address.
type route struct {
	Broker
	addresses []address
	topics    topics
	timing    timing
}

func newRoute(b Broker) (route, error) {
	if err := b.Validate(); err != nil {
		return route{}, err
	}
	if len(b.Addresses) == 0 {
		return route{}, errors.New("no broker is set: give an address such as tcp://HOST:1883")
	}
	r := route{Broker: b, timing: defaultTiming}
	r.addresses, _ = parseAddresses(b.Addresses) // both were validated above
	r.topics, _ = newTopics(b.Prefix)
	return r, nil
}

// address is a broker's URL with a port and without secrets, so it can be shown.
type address struct {
	*url.URL
	scheme
}

type scheme struct {
	port           string
	tls, websocket bool
}

var schemes = map[string]scheme{
	"tcp": {port: "1883"}, "mqtt": {port: "1883"},
	"tls": {port: "8883", tls: true}, "ssl": {port: "8883", tls: true}, "mqtts": {port: "8883", tls: true},
	"ws": {port: "80", websocket: true}, "wss": {port: "443", tls: true, websocket: true},
}

func (a address) encrypted() bool { return a.tls }

func parseAddresses(texts []string) ([]address, error) {
	addresses := make([]address, len(texts))
	for i, text := range texts {
		var err error
		if addresses[i], err = parseAddress(strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	return addresses, nil
}

func parseAddress(text string) (address, error) {
	// This comes first, because every later error quotes the address.
	if strings.ContainsAny(text, "@?") {
		return address{}, errors.New(`a broker address holds a login or a query ("@" or "?"), which would show in logs: remove it, and set username and password_file`)
	}
	if !strings.Contains(text, "://") {
		return address{}, fmt.Errorf("broker address %q has no scheme: write it as tcp://HOST:PORT, or with tls://, ws:// or wss://", text)
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.Host, ",") ||
		strings.Count(u.Host, ":") > 1 && u.Host[0] != '[' {
		return address{}, fmt.Errorf("broker address %q is malformed: write it as tcp://HOST:PORT, with an IPv6 address in [brackets]", text)
	}
	s, known := schemes[u.Scheme]
	if !known {
		return address{}, fmt.Errorf("broker address %q has an unknown scheme: use tcp://, tls://, ws:// or wss://", text)
	}
	port := cmp.Or(u.Port(), s.port)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return address{}, fmt.Errorf("broker address %q has a bad port: use one from 1 to 65535, or leave it out for %s", text, s.port)
	}
	u.Host = net.JoinHostPort(u.Hostname(), port)
	if !s.websocket {
		if strings.Trim(u.Path, "/") != "" {
			return address{}, fmt.Errorf("broker address %q has a path, which only ws:// and wss:// take: remove it, and use prefix to move the topics", text)
		}
		u.Path = ""
	}
	return address{u, s}, nil
}

// Password reads PasswordFile, and is empty without one.
func (b Broker) Password() (string, error) {
	if b.PasswordFile == "" {
		return "", nil
	}
	if b.Username == "" {
		return "", errors.New("password_file is set without a username, which MQTT does not allow: set username too")
	}
	content, err := readFile("password_file", b.PasswordFile)
	if err != nil {
		return "", err
	}
	password := strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	if password == "" || strings.Contains(password, "\n") {
		return "", fmt.Errorf("password_file %q must hold one line: put the password in it and nothing else", b.PasswordFile)
	}
	return password, nil
}

func (b Broker) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if b.CAFile != "" {
		roots, err := readFile("ca_file", b.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("ca_file %q holds no certificate: give the CA's certificate in PEM format", b.CAFile)
		}
	}
	if (b.CertFile == "") != (b.KeyFile == "") {
		return nil, errors.New("only one of cert_file and key_file is set: a client certificate needs both")
	}
	if b.CertFile == "" {
		return config, nil
	}
	cert, err := readFile("cert_file", b.CertFile)
	if err != nil {
		return nil, err
	}
	key, err := readFile("key_file", b.KeyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("cert_file %q and key_file %q are not a pair (%w): give a PEM certificate and its unencrypted key", b.CertFile, b.KeyFile, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func readFile(setting, path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s %q (%w): correct the path, or let this user read the file", setting, path, errors.Unwrap(err))
	}
	return content, nil
}
