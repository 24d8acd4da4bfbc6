"""conda-forge's TFDS was generated for an older protobuf than its TensorFlow needs."""
from google.protobuf import descriptor, message

message.Message.RegisterExtension = staticmethod(lambda _: None)
describe = descriptor.Descriptor.__init__


def describe_with_maps(self, *args, **options):
    describe(self, *args, **options)
    self._is_map_entry = self._is_map_entry or options.get("serialized_options") == b"8\x01"


descriptor.Descriptor.__init__ = describe_with_maps
