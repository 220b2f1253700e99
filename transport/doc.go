// Package transport carries forecasts over MQTT 3.1.1: the topics, the message
// types, a [Publisher] for the agent and [Subscribe] for everyone else.
//
// It is the only importer of paho, and uses it one connection at a time. Paho's
// own reconnecting reports messages as delivered that were not, and replays its
// backlog in random order, so retries and ordering are done here.
package transport
