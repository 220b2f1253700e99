package transport_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// identity is a certificate for loopback with its key, also as files.
type identity struct {
	tls.Certificate
	certFile, keyFile string
}

func newCA(t testing.TB) identity {
	return sign(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: "CA " + rand.Text()}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
}

func (ca identity) issue(t testing.TB, name string, life time.Duration) identity {
	return sign(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(life), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}, &ca)
}

func sign(t testing.TB, template *x509.Certificate, ca *identity) identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template.NotBefore = time.Now().Add(-24 * time.Hour)
	if ca == nil {
		ca = &identity{Certificate: tls.Certificate{Leaf: template, PrivateKey: key}}
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, key.Public(), ca.PrivateKey)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	id := identity{
		certFile: writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))),
		keyFile:  writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))),
	}
	id.Certificate, err = tls.LoadX509KeyPair(id.certFile, id.keyFile)
	check(t, err)
	return id
}

// server returns the settings of a broker that demands a certificate from this CA.
func (ca identity) server(t testing.TB) *tls.Config {
	clients := x509.NewCertPool()
	clients.AddCert(ca.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{ca.issue(t, "broker", time.Hour).Certificate},
		ClientCAs:    clients, ClientAuth: tls.RequireAndVerifyClientCert,
	}
}
