"""A throwaway certificate authority."""

import dataclasses
import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LOOPBACK = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))


@dataclasses.dataclass
class KeyPair:
    certificate: str
    key: str


def _name(common_name):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])


class Authority:
    def __init__(self, name):
        self._name = name
        self._key = ec.generate_private_key(ec.SECP256R1())
        self.certificate = self._sign(name, self._key, [x509.BasicConstraints(True, None)], 3600)

    def _sign(self, common_name, key, extensions, seconds):
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_name(self._name))
            .subject_name(_name(common_name))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - datetime.timedelta(hours=1))
            .not_valid_after(now + datetime.timedelta(seconds=seconds))
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        certificate = builder.sign(self._key, hashes.SHA256())
        return certificate.public_bytes(serialization.Encoding.PEM).decode()

    def issue(self, common_name, names=(), seconds=3600):
        key = ec.generate_private_key(ec.SECP256R1())
        extensions = [x509.SubjectAlternativeName(names)] if names else []
        pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return KeyPair(self._sign(common_name, key, extensions, seconds), pem.decode())

    def issue_for_server(self):
        return self.issue("server", [LOOPBACK])

    def trusted_by(self, client=None):
        """A Caller's `tls` that trusts this authority, and shows the client's pair if given."""
        tls = {"root_certificates": self.certificate.encode()}
        if client:
            tls["private_key"] = client.key.encode()
            tls["certificate_chain"] = client.certificate.encode()
        return tls
