#include "server/tls.h"

#include "core/errors.h"
#include "io/bytes.h"
#include "io/files.h"
#include "server/key_pin.h"

namespace pacer {
namespace {

using TlsContext = boost::asio::ssl::context;

constexpr size_t largest_pem_file = size_t{1} << 20;

std::string read_pem(const std::string& path) try {
  return open_file(path)->rest(largest_pem_file);
} catch (const InputError& error) {
  throw InputError({path, error.problem().cause, "check the path and its permissions"});
}

void use_key(TlsContext& context, const std::string& path) {
  const std::string text = read_pem(path);
  // Both PEM forms of an encrypted key say so. OpenSSL would ask the terminal for the passphrase.
  if (text.find("BEGIN ENCRYPTED") != std::string::npos || text.find(",ENCRYPTED") != std::string::npos) {
    throw InputError({path, "the key is encrypted, and a server has nobody to ask for the passphrase",
                      "decrypt it into a file that only you may read: openssl pkey -in FILE -out PLAIN"});
  }
  context.set_password_callback([](size_t /*most*/, TlsContext::password_purpose /*purpose*/) { return ""; });
  boost::system::error_code error;
  context.use_private_key(boost::asio::buffer(text), TlsContext::pem, error);
  if (error)
    throw InputError(
        {path, "it holds no private key in PEM", "give --tls-key a file with BEGIN PRIVATE KEY"});
}

void use_certificates(TlsContext& context, const std::string& path) {
  const std::string text = read_pem(path);
  if (text.find("BEGIN CERTIFICATE-") == std::string::npos)
    throw InputError(
        {path, "it holds no certificate in PEM", "give --tls-cert a file with BEGIN CERTIFICATE"});
  boost::system::error_code error;
  context.use_certificate_chain(boost::asio::buffer(text), error);
  if (error)
    throw InputError({path, "OpenSSL refuses the certificate: " + error.message(), "have a new one made"});
}

}  // namespace

TlsContext tls_context_of(const TlsFiles& files) {
  TlsContext context{TlsContext::tls_server};
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // In this order a mismatch shows only in the last step, apart from all other faults.
  use_key(context, files.key);
  use_certificates(context, files.certificate);
  if (SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw InputError({files.key, "it is not the key of the first certificate in " + files.certificate,
                      "give the key that it was made with, and put the server's own certificate first"});
  }
  return context;
}

std::string key_pin_of(const TlsFiles& files) {
  TlsContext context = tls_context_of(files);
  unsigned char* key = nullptr;
  const int size =
      i2d_X509_PUBKEY(X509_get_X509_PUBKEY(SSL_CTX_get0_certificate(context.native_handle())), &key);
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  SHA256(key, size, reinterpret_cast<unsigned char*>(digest.data()));
  OPENSSL_free(key);
  return "sha256//" + base64(digest);
}

}  // namespace pacer
