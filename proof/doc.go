// Package proof runs the built program inside the real coding clients, against
// a scripted model on loopback. Its tests are behind the build tag "proof";
// scripts/proof.sh runs them.
package proof
