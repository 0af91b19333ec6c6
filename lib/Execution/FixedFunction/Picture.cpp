// Writing a render target as a picture, through libpng.

#include "nir/Execution/FixedFunction/Picture.h"

#include <png.h>

namespace nir::exec {

Expected<Bytes> encodePNG(ArrayRef<Word4> Pixels, uint32_t Width,
                          Numeric Kind) {
  const Format &Stored =
      *Format::named(Kind == Numeric::Float ? "rgba8" : "rgba8ui");
  Bytes Texels(Pixels.size() * Stored.bytes());
  for (size_t I = 0; I < Pixels.size(); ++I)
    Stored.encode(Pixels[I], &Texels[I * Stored.bytes()]);

  png_image Header = {};
  Header.version = PNG_IMAGE_VERSION;
  Header.width = Width;
  Header.height = Pixels.size() / Width;
  Header.format = PNG_FORMAT_RGBA;
  png_alloc_size_t Size = PNG_IMAGE_PNG_SIZE_MAX(Header);
  Bytes File(Size);
  if (!png_image_write_to_memory(&Header, File.data(), &Size, 0, Texels.data(),
                                 0, nullptr))
    return makeError(Twine("cannot encode the picture: ") + Header.message);
  File.resize(Size);
  return File;
}

} // namespace nir::exec
