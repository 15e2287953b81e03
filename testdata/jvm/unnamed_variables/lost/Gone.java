public class Gone {}
