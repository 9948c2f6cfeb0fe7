"""A certificate for 127.0.0.1, from an authority that nobody trusts until told to."""

import ssl

import trustme


class Certificate:
    def __init__(self, folder):
        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1")
        self.authority_file, self.file_with_key = folder / "authority.pem", folder / "server.pem"
        authority.cert_pem.write_to_path(self.authority_file)
        issued.private_key_and_cert_chain_pem.write_to_path(self.file_with_key)
        self.server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issued.configure_cert(self.server_context)
        self.trusting = {"REQUESTS_CA_BUNDLE": str(self.authority_file)}
