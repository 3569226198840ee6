# Makes what the guides' examples read: files under files/, anlam's cache, and the Hugging Face cache.
set -eu
tiny=$CRATES/anlam-nn/tests/tiny

on_hub() {
    local folder=$HF_HUB_CACHE/models--${1/\//--} commit=0123456789abcdef0123456789abcdef01234567
    mkdir -p "$folder/refs" "$folder/snapshots"
    echo $commit >"$folder/refs/main"
    cp -R "$tiny/$2" "$folder/snapshots/$commit"
}
on_hub FacebookAI/xlm-roberta-base xlm-roberta
on_hub dbmdz/bert-base-turkish-cased bert
on_hub sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 sentences

mkdir files
cd files
copies() { for name in "${@:2}"; do cp -R "$1" "$name"; done; }

# Texts
printf '%s\n' {Ayşe,Mehmet,Öğretmen,"Merkez Bankası"}\ {dün,bugün}\ {evde,okulda,yolda}\ {kitap,kitaplar,faizi}\ {okudu.,"sabit tuttu."} >news.txt
printf '%s\n' {Kedi,Köpek,Kadın,Erkek}\ {ev,evler,yol,yollar}\ {için,ile}\ {elma,armut,kitap}\ {aldı.,getirdi.} >books.txt
gzip <books.txt >books.txt.gz
mkdir news
cp news.txt books.txt news
copies news books rulings texts haberler
copies books.txt.gz ek.txt.gz
anlam corpus news -o corpus.txt.zst
printf 'Eski bir dosya\nI\xfe\xfdk yand\xfd.\n' >eski.txt
printf '%s\n' berbat rezalet >insults.txt

# Tables
{
    echo text,label
    printf '%s,olumlu\n' {Ürün,Kargo,Telefon,Kitap}\ {çok,gerçekten}\ {güzel,harika,sağlam,hızlı}
    printf '%s,olumsuz\n' {Ürün,Kargo,Telefon,Kitap}\ {çok,gerçekten}\ {berbat,bozuk,kötü,yavaş}
} >reviews.csv
tr , '\t' <reviews.csv >ttc3600.tsv
sed -E '1d; s/(.*),(.*)/__label__\2 \1/' reviews.csv >reviews.train
copies reviews.train reviews.valid
cut -d, -f1 reviews.csv >new.csv
copies new.csv products.csv
sed 1s/text/yorum/ new.csv >yorumlar.csv
{ echo text && cat news.txt; } >news.csv
{
    echo date,text
    printf '%s\n' 1{3,4,5}.05.2023,"@ali bugün "{kitap,telefon}" ile yola çıktım ve her şey "{çok\ güzel,berbat}" oldu 😂 #seçim"
} >tweets.csv
anlam normalize reviews.csv -o reviews.xlsx
copies reviews.xlsx labelled.xlsx
anlam normalize new.csv -o new.parquet
anlam normalize tweets.csv --json | gzip >stream.jsonl.gz

# Treebanks
head -n 40 news.txt | anlam tag >train.conllu
tail -n 10 news.txt | anlam tag >dev.conllu
copies dev.conllu test.conllu treebank.conllu

# Benchmarks
printf '%s\n' "ev evler kitap kitaplar" "yol yollar ev evler" >questions.txt
printf '%s\n' "kedi köpek 8" "elma armut 7" "kitap yol 1" "ev kadın 2" >pairs.txt
printf '%s\n' "meyve: elma armut" "hayvan: kedi köpek" >groups.txt
printf '%s\n' category,mrr overall,0.5 >verb-reference.csv
printf '%s\n' emoji,anger,anticipation,disgust,fear,joy,sadness,surprise,trust 😂,0,1,0,0,9,0,3,2 😢,1,0,1,2,0,9,1,1 \
    😡,9,2,5,1,1,3,0,0 🌹,0,3,0,0,7,1,2,6 >ratings.csv
while IFS=$'\t' read -r _ path _; do
    case $path in
    analogy/*.csv) sample=verb-reference.csv ;;
    analogy/*) sample=questions.txt ;;
    similarity/*) sample=pairs.txt ;;
    emoji/emotag1200/*) sample=ratings.csv ;;
    *) continue ;;
    esac
    mkdir -p "$ANLAM_CACHE/${path%/*}"
    cp $sample "$ANLAM_CACHE/$path"
done <"$CRATES/anlam/src/data/files.tsv"

# Models
anlam train vectors news -o mine.anlam --method fasttext --dim 16 --min-count 1 --buckets 1000 --sample 0
copies mine.anlam m.anlam news.anlam a.anlam b.anlam
anlam convert mine.anlam books.bin
anlam convert mine.anlam cc.tr.300.vec
anlam convert mine.anlam cc.tr.300.bin --to fasttext
gzip cc.tr.300.bin
anlam train classifier reviews.csv -o reviews.anlam
anlam train tagger train.conllu --epochs 1 --vectors mine.anlam -o my-tagger.anlam
copies "$tiny/bert" my-encoder
